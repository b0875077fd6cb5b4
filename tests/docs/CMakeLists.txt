# A test for each page that shows commands.
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page ${pages})
  file(STRINGS ${page} commands REGEX "^    (\\$ )?espalier ")
  if(commands)
    cmake_path(GET page STEM name)
    add_test(NAME docs_${name}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run_page.sh $<TARGET_FILE:espalier> ${page})
    set_tests_properties(docs_${name} PROPERTIES TIMEOUT 900)
  endif()
endforeach()
