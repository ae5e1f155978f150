bloomlab_component(experiments EXCEPT ^cli/)
bloomlab_precompile(bloomlab_experiments <nlohmann/json.hpp>)
target_include_directories(bloomlab_experiments SYSTEM PUBLIC "${BOOST_INCLUDE_DIR}")
target_link_libraries(bloomlab_experiments PUBLIC bloomlab::bench tomlplusplus::tomlplusplus
                      PRIVATE ${CMAKE_DL_LIBS})

# The built-in suites, suites/<command>/<name>.toml, become part of the program.
file(GLOB suites CONFIGURE_DEPENDS suites/*/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${suites})
foreach(suite IN LISTS suites)
  file(READ "${suite}" toml)
  string(REGEX REPLACE ".*/([^/]+)/([^/]+)\\.toml" [["\1", "\2"]] names "${suite}")
  string(APPEND built_in_suites "{${names}, R\"toml(${toml})toml\"},\n")
endforeach()
configure_file(run/built_in_suites.cc.in built_in_suites.cc @ONLY)
target_sources(bloomlab_experiments PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/built_in_suites.cc")

# Objects, so that a test can link the same commands with a filter type of its own.
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.cc)
add_library(bloomlab_cli OBJECT ${cli_sources})
target_link_libraries(bloomlab_cli PUBLIC bloomlab::experiments CLI11::CLI11)
bloomlab_options(bloomlab_cli)
target_precompile_headers(bloomlab_cli REUSE_FROM bloomlab_experiments)

add_executable(bloomlab)
set_target_properties(bloomlab PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(bloomlab PRIVATE bloomlab_cli)

include("${PROJECT_SOURCE_DIR}/cmake/Python.cmake")
