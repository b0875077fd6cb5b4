
/// The window cancels work at any moment, and isl leaks a band that it is parsing just then. Its
/// stack frames cannot be told apart, so the other tests are the ones to find leaked isl objects.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libisl.so";
}
