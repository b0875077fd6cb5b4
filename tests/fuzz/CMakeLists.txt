# Always known to the build, so that linters see it; linked only with ESPALIER_FUZZ.
add_library(fuzz_isl_text_entry OBJECT EXCLUDE_FROM_ALL isl_text_fuzzer.cpp)
target_link_libraries(fuzz_isl_text_entry PUBLIC espalier_export)

if(ESPALIER_FUZZ)
  set_target_properties(espalier_load PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
  target_compile_options(espalier_load PRIVATE -fsanitize=fuzzer-no-link,address)
  add_executable(fuzz_isl_text)
  target_link_libraries(fuzz_isl_text PRIVATE fuzz_isl_text_entry)
  target_link_options(fuzz_isl_text PRIVATE -fsanitize=fuzzer,address)
endif()
