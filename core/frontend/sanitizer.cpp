// The worker answers one request and ends, so it leaves clang's AST for the system to free.
extern "C" int __lsan_is_turned_off() {
  return 1;
}
