# The modules that bench/peers/peers.cc loads. Each is optional.

# bloomlab_peer(name SOURCE file VERSION text [FLAGS ...] [FEATURES ...])
function(bloomlab_peer name)
  cmake_parse_arguments(PARSE_ARGV 1 peer "" "SOURCE;VERSION" "FLAGS;FEATURES")
  set(folder "${PROJECT_BINARY_DIR}/peers")
  add_library(peer_${name} MODULE ${peer_SOURCE})
  add_dependencies(peers peer_${name})
  set_target_properties(peer_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY "${folder}"
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(peer_${name} PRIVATE -O3 -DNDEBUG ${peer_FLAGS})
  target_link_libraries(peer_${name} PRIVATE bloomlab::filters)
  target_link_options(peer_${name} PRIVATE LINKER:--exclude-libs,ALL)
  bloomlab_options(peer_${name})
  list(JOIN peer_FEATURES " " features)
  file(WRITE "${folder}/${name}.txt" "${peer_VERSION}\n${features}\n")
endfunction()

# This CPU's instruction sets, any of which -march=native may use.
file(STRINGS /proc/cpuinfo line REGEX "^(flags|Features)" LIMIT_COUNT 1)
string(REPLACE " " ";" native "${line}")
list(FILTER native INCLUDE REGEX
     "^(sse|ssse|avx|amx|apx|bmi|abm|adx|fma|f16c|movbe|gfni|vaes|vpclmul|asimd|sve|sha|crc|atomics)")

bloomlab_peer(typed SOURCE typed.cc VERSION ${PROJECT_VERSION}
              FLAGS -march=native FEATURES ${native})

# The bulk calls came with 1.90.
find_path(BOOST_BLOOM_INCLUDE_DIR boost/bloom.hpp)
if(BOOST_BLOOM_INCLUDE_DIR)
  file(STRINGS "${BOOST_BLOOM_INCLUDE_DIR}/boost/version.hpp" line REGEX "^#define BOOST_LIB_VERSION")
  string(REGEX REPLACE ".*\"([0-9]+)_([0-9]+).*" "\\1.\\2" boost_version "${line}")
endif()
if(boost_version VERSION_GREATER_EQUAL 1.90)
  include_directories(SYSTEM "${BOOST_BLOOM_INCLUDE_DIR}")
  bloomlab_peer(boost_native SOURCE boost.cc VERSION ${boost_version}
                FLAGS -march=native [[-DBLOOMLAB_PEER_TARGET="native"]] FEATURES ${native})
  if(avx2 IN_LIST native)
    bloomlab_peer(boost_avx2 SOURCE boost.cc VERSION ${boost_version}
                  FLAGS -march=x86-64-v3 -mtune=native [[-DBLOOMLAB_PEER_TARGET="AVX2"]]
                  FEATURES avx2 bmi2 fma)
  endif()
endif()

# All of Arrow's work is done inside its library, as its packager compiled it.
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(parquet QUIET IMPORTED_TARGET parquet)
endif()
if(parquet_FOUND)
  bloomlab_peer(arrow SOURCE arrow.cc VERSION ${parquet_VERSION})
  target_link_libraries(peer_arrow PRIVATE PkgConfig::parquet)
endif()
