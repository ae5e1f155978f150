find_package(benchmark CONFIG REQUIRED GLOBAL)
find_package(nlohmann_json CONFIG REQUIRED GLOBAL)
find_package(ZLIB REQUIRED GLOBAL)

bloomlab_component(bench)
target_link_libraries(bloomlab_bench PUBLIC
  bloomlab::filters benchmark::benchmark nlohmann_json::nlohmann_json ZLIB::ZLIB)
