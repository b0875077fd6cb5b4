// What the sanitizers must be told about Qt and isl, which are not instrumented, to test the
// window. NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)

/// The window cancels work at any moment, and isl leaks a band that it is parsing just then. Its
/// stack frames cannot be told apart, so the other tests are the ones to find leaked isl objects.
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libisl.so";
}

#ifdef __SANITIZE_THREAD__

#include <QCoreApplication>
#include <QThread>
#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>
#include <sched.h>

#include <cstdarg>

extern "C" const char* __tsan_default_suppressions() {
  return "called_from_lib:libQt6Core.so\ncalled_from_lib:libQt6Gui.so\n"
         "called_from_lib:libQt6Test.so\ncalled_from_lib:libglib-2.0.so\n";
}

extern "C" int __interceptor_clone(int (*start)(void*), void* stack, int flags, void* argument,
                                   int* descriptor, void* storage, int* child);

/// QProcess starts a child that shares its memory, which the sanitizer does not survive.
extern "C" int clone(int (*start)(void*), void* stack, int flags, void* argument, ...) noexcept {
  va_list rest;
  va_start(rest, argument);
  int* descriptor = va_arg(rest, int*);
  va_end(rest);
  return __interceptor_clone(start, stack, flags & ~(CLONE_VM | CLONE_VFORK), argument, descriptor,
                             nullptr, nullptr);
}

// The sanitizer does not see Qt's locks. The rest shows it that a thread ends before the wait for
// it, and that a call is posted before it is delivered.

void QThread::start(Priority priority) {
  static const auto inQt = reinterpret_cast<void (*)(QThread*, Priority)>(
      dlsym(RTLD_NEXT, "_ZN7QThread5startENS_8PriorityE"));
  connect(this, &QThread::finished, [this] { __tsan_release(this); });
  inQt(this, priority);
}

bool QThread::wait(QDeadlineTimer deadline) {
  static const auto inQt = reinterpret_cast<bool (*)(QThread*, QDeadlineTimer)>(
      dlsym(RTLD_NEXT, "_ZN7QThread4waitE14QDeadlineTimer"));
  const bool ended = inQt(this, deadline);
  __tsan_acquire(this);
  return ended;
}

bool QMetaObject::invokeMethodImpl(QObject* receiver, QtPrivate::QSlotObjectBase* slot,
                                   Qt::ConnectionType type, void* result) {
  static const auto inQt = reinterpret_cast<decltype(&invokeMethodImpl)>(
      dlsym(RTLD_NEXT, "_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseE"
                       "N2Qt14ConnectionTypeEPv"));
  __tsan_release(receiver);
  return inQt(receiver, slot, type, result);
}

static void watchDeliveries() {
  QInternal::registerCallback(QInternal::EventNotifyCallback, [](void** delivery) {
    if (static_cast<QEvent*>(delivery[1])->type() == QEvent::MetaCall)
      __tsan_acquire(delivery[0]);
    return false;
  });
}
Q_COREAPP_STARTUP_FUNCTION(watchDeliveries)

#endif
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
