if(TARGET espalier_python)
  add_test(NAME python_package WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND ${Python3_EXECUTABLE} -B -m unittest discover --pattern *_test.py)
  set_tests_properties(python_package PROPERTIES TIMEOUT 900
    ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
