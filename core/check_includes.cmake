# usage: cmake -DROOT=FOLDER -P check_includes.cmake
#
# Fails on an include that runs against the order of the rooms. Static libraries cannot hold that
# order by themselves, since a header is found whatever its room links.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/rooms.cmake)

# The other arguments are the folders from which the files in `folder` may include.
function(check folder)
  file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/${folder}/*.cpp ${ROOT}/${folder}/*.h)
  foreach(file ${files})
    file(STRINGS ${ROOT}/${file} includes REGEX "^#include \"(core|ui|app|api)/")
    foreach(include ${includes})
      string(REGEX MATCH "\"(core/[a-z_]+|ui|app|api)/" _ "${include}")
      if(NOT CMAKE_MATCH_1 STREQUAL folder AND NOT CMAKE_MATCH_1 IN_LIST ARGN)
        message(SEND_ERROR "${file}: ${folder} may not use ${CMAKE_MATCH_1}, by the order in "
                           "core/rooms.cmake: ${include}")
      endif()
    endforeach()
  endforeach()
endfunction()

set(earlier)
foreach(room ${ESPALIER_ROOMS})
  check(core/${room} ${earlier})
  list(APPEND earlier core/${room})
endforeach()
check(core/frontend core/model)
check(ui ${earlier})
check(api ${earlier})
check(app ${earlier} ui)
