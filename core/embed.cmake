# The C files in a room's folder `runtime` are compiled where they run, so they go into the library
# as text. `user` is the source that includes them, from ROOM_runtime.inc.
function(embed_runtime room user)
  file(GLOB runtime_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${room}/runtime/*)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${runtime_files})
  set(RUNTIME_ENTRIES "")
  foreach(path ${runtime_files})
    cmake_path(GET path FILENAME name)
    file(READ ${path} text)
    string(APPEND RUNTIME_ENTRIES "{\"${name}\", R\"runtime(${text})runtime\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT generated/${room}_runtime.inc CONTENT "@RUNTIME_ENTRIES@" @ONLY)
  set_property(SOURCE ${user} APPEND PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)
endfunction()
