# With ESPALIER_UNITY, the sources of a folder are compiled a few at a time, so the templates that
# they share are compiled once. A private name must therefore be unique in its folder. CMake leaves
# out a source that has flags of its own.
function(compile_by_folder target)
  if(NOT ESPALIER_UNITY)
    return()
  endif()
  set(files_in_a_unit 16)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    math(EXPR unit "(0${count_${name}}) / ${files_in_a_unit}")
    math(EXPR count_${name} "0${count_${name}} + 1")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name}_${unit})
  endforeach()
endfunction()
