find_package(CLI11 CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
find_path(BOOST_INCLUDE_DIR boost/math/distributions.hpp REQUIRED)

bloomlab_component(experiments)
target_include_directories(bloomlab_experiments SYSTEM PUBLIC "${BOOST_INCLUDE_DIR}")
target_link_libraries(bloomlab_experiments PUBLIC bloomlab::bench tomlplusplus::tomlplusplus)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cc)
add_executable(bloomlab ${cli_sources})
set_target_properties(bloomlab PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(bloomlab PRIVATE bloomlab::experiments CLI11::CLI11)
bloomlab_warnings(bloomlab)

include("${PROJECT_SOURCE_DIR}/cmake/Python.cmake")
