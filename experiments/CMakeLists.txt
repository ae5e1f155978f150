bloomlab_component(experiments sweep/*.cc bench/*.cc compare/*.cc)
target_include_directories(bloomlab_experiments SYSTEM PUBLIC "${BOOST_INCLUDE_DIR}")
target_link_libraries(bloomlab_experiments PUBLIC bloomlab::bench tomlplusplus::tomlplusplus
                      PRIVATE ${CMAKE_DL_LIBS})
set_source_files_properties(run_folder.cc PROPERTIES
                            COMPILE_DEFINITIONS BLOOMLAB_VERSION="${PROJECT_VERSION}")

# The built-in suites, suites/<command>/<name>.toml, become part of the program.
file(GLOB suites CONFIGURE_DEPENDS suites/*/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${suites})
foreach(suite IN LISTS suites)
  file(READ "${suite}" toml)
  string(REGEX REPLACE ".*/([^/]+)/([^/]+)\\.toml" [["\1", "\2"]] names "${suite}")
  string(APPEND built_in_suites "{${names}, R\"toml(${toml})toml\"},\n")
endforeach()
configure_file(built_in_suites.cc.in built_in_suites.cc @ONLY)
target_sources(bloomlab_experiments PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/built_in_suites.cc")

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cc)
add_executable(bloomlab ${cli_sources})
set_target_properties(bloomlab PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(bloomlab PRIVATE bloomlab::experiments CLI11::CLI11)
bloomlab_warnings(bloomlab)

include("${PROJECT_SOURCE_DIR}/cmake/Python.cmake")
