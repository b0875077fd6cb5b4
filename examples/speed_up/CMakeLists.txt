cmake_minimum_required(VERSION 3.25)
project(SpeedUp LANGUAGES CXX)

# Inside Espalier's own build the target exists already.
if(PROJECT_IS_TOP_LEVEL)
  find_package(Espalier 0.1 REQUIRED)
endif()

add_executable(speed-up main.cpp)
target_link_libraries(speed-up PRIVATE Espalier::Espalier)
