#pragma once

// The definitions of the helpers that deal with a team of threads. helper_text.cpp lists them.

namespace espalier::helper_text {

inline constexpr const char* status =
    R"(/* A thread's errno and floating-point exception flags, which it hands back to the caller. */
struct espalier_status {
  int espalier_error, espalier_flags;
};
#ifdef _OPENMP
#ifdef __linux__
extern int *espalier_errno(void) __asm__("__errno_location");
#define ESPALIER_ERRNO (*espalier_errno())
#else
#include <errno.h>
#define ESPALIER_ERRNO errno
#endif
#if !defined(__x86_64__) && !defined(__aarch64__)
#include <fenv.h>
#endif
/* Sets the calling thread's status, and returns what it was. */
__attribute__((__noinline__)) ESPALIER_FUNCTION struct espalier_status
espalier_swap_status(struct espalier_status espalier_new) {
  struct espalier_status espalier_old = {ESPALIER_ERRNO, 0};
#if defined(__x86_64__)
  const unsigned espalier_sse = __builtin_ia32_stmxcsr();
  unsigned short espalier_x87;
  __asm__ __volatile__("fnstsw %0" : "=m"(espalier_x87) : : "memory");
  if (espalier_x87 & 63)
    __asm__ __volatile__("fnclex");
  espalier_old.espalier_flags = (int)((espalier_sse | espalier_x87) & 63);
  __builtin_ia32_ldmxcsr((espalier_sse & ~63u) | (unsigned)espalier_new.espalier_flags);
#elif defined(__aarch64__)
  unsigned long espalier_fpsr;
  __asm__ __volatile__("mrs %0, fpsr" : "=r"(espalier_fpsr) : : "memory");
  espalier_old.espalier_flags = (int)(espalier_fpsr & 159);
  espalier_fpsr = (espalier_fpsr & ~159ul) | (unsigned long)espalier_new.espalier_flags;
  __asm__ __volatile__("msr fpsr, %0" : : "r"(espalier_fpsr) : "memory");
#else
  espalier_old.espalier_flags = fetestexcept(FE_ALL_EXCEPT);
  feclearexcept(FE_ALL_EXCEPT);
  feraiseexcept(espalier_new.espalier_flags);
#endif
  ESPALIER_ERRNO = espalier_new.espalier_error;
  return espalier_old;
}
#else
#define espalier_swap_status(status) (status)
#endif
ESPALIER_FUNCTION struct espalier_status espalier_take_status(void) {
  const struct espalier_status espalier_none = {0, 0};
  return espalier_swap_status(espalier_none);
}
ESPALIER_FUNCTION void espalier_put_status(struct espalier_status espalier_all) {
  (void)espalier_swap_status(espalier_all);
}
/* Adds what the thread has raised to the status of all, and gives the thread its own back. */
ESPALIER_FUNCTION void espalier_pass_status(struct espalier_status *espalier_all,
                                            struct espalier_status espalier_own) {
  const struct espalier_status espalier_new = espalier_swap_status(espalier_own);
  __atomic_fetch_or(&espalier_all->espalier_flags, espalier_new.espalier_flags, __ATOMIC_RELAXED);
  if (espalier_new.espalier_error != 0)
    __atomic_store_n(&espalier_all->espalier_error, espalier_new.espalier_error, __ATOMIC_RELAXED);
}
)";

inline constexpr const char* team =
    R"(/* One thread's pointer, for all threads of the team. All of them must call it. */
ESPALIER_FUNCTION void *espalier_team_pointer(void *espalier_own) {
#ifdef _OPENMP
#pragma omp single copyprivate(espalier_own)
#endif
  (void)espalier_own;
  return espalier_own;
}
struct espalier_vote {
  const unsigned long long *espalier_inputs;
  int espalier_against;
};
/* Whether all threads of the team pass, and have the same inputs. All of them must call it. */
ESPALIER_FUNCTION int
espalier_team_agrees(int espalier_passed, int espalier_n, const unsigned long long *espalier_own) {
  struct espalier_vote espalier_mine = {espalier_own, 0};
  struct espalier_vote *espalier_all = (struct espalier_vote *)espalier_team_pointer(&espalier_mine);
  while (espalier_n-- > 0)
    espalier_passed &= espalier_own[espalier_n] == espalier_all->espalier_inputs[espalier_n];
  if (!espalier_passed)
    __atomic_store_n(&espalier_all->espalier_against, 1, __ATOMIC_RELAXED);
#ifdef _OPENMP
#pragma omp barrier
#endif
  espalier_passed = !espalier_all->espalier_against;
#ifdef _OPENMP
#pragma omp barrier
#endif
  return espalier_passed;
}
)";

inline constexpr const char* bits =
    R"(ESPALIER_FUNCTION unsigned long long espalier_bits(double espalier_value) {
  unsigned long long espalier_word;
  __builtin_memcpy(&espalier_word, &espalier_value, sizeof espalier_word);
  return espalier_word;
}
)";

inline constexpr const char* digest = R"(/* The FNV-1a hash of some bytes. */
ESPALIER_FUNCTION unsigned long long espalier_digest(const void *espalier_at,
                                                     __SIZE_TYPE__ espalier_n) {
  unsigned long long espalier_hash = 0xcbf29ce484222325;
  while (espalier_n-- > 0)
    espalier_hash = (espalier_hash ^ ((const unsigned char *)espalier_at)[espalier_n]) * 0x100000001b3;
  return espalier_hash;
}
)";

} // namespace espalier::helper_text
