# Writes isl/isl-noexceptions.h under `folder`: the system's isl/cpp.h, changed to stand in for
# Polly's header of that name.
function(write_isl_header folder)
  find_file(ISL_CPP_HEADER isl/cpp.h REQUIRED)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ISL_CPP_HEADER})
  file(READ ${ISL_CPP_HEADER} text)

  macro(change pattern replacement)
    if(NOT text MATCHES "${pattern}")
      message(FATAL_ERROR "${ISL_CPP_HEADER} has no ${pattern}; install Polly's headers instead")
    endif()
    string(REGEX REPLACE "${pattern}" "${replacement}" text "${text}")
  endmacro()

  # Polly's objects may be copied while they are null.
  change("if [(]!obj.ptr[)]\n *exception::throw_invalid[^)]*[)]" "if (!obj.ptr) return")
  foreach(class id space pw_aff set map)
    change("\nclass ${class} {" "\nclass ${class} {\npublic: ESPALIER_ADDED_TO_${class} private:")
  endforeach()

  set(header ${folder}/isl/isl-noexceptions.h)
  file(WRITE ${header}.new "#pragma once\n#include \"core/frontend/without_polly/isl_additions.h\"\n"
                           "${text}ESPALIER_ADDED_AT_END\n")
  file(COPY_FILE ${header}.new ${header} ONLY_IF_DIFFERENT)
endfunction()
