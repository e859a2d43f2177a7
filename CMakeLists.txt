cmake_minimum_required(VERSION 3.29)
project(serac VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers)

include(cmake/built_in_files.cmake)
include(cmake/dependencies.cmake)
include(cmake/rooms.cmake)

# Lowest first. A room can include and call only the rooms that it USES, and theirs.
add_room(base
  PUBLIC fmt::fmt
  PRIVATE CURL::libcurl OpenSSL::Crypto nlohmann_json::nlohmann_json PkgConfig::codecs PkgConfig::sql
          PkgConfig::kerberos pugixml::pugixml aws-cpp-sdk-core)
add_room(avro USES base)
add_room(storage USES base)
add_room(iceberg USES avro storage PRIVATE Parquet::parquet_shared ${ORC_LIBRARY} roaring::roaring)
add_room(catalog USES iceberg)
add_room(transfer USES storage)
add_room(config USES catalog PRIVATE yaml-cpp::yaml-cpp re2::re2)
add_room(table USES config transfer)
add_room(replicate USES table)
add_room(migrate USES table)
add_room(stream USES table PRIVATE PkgConfig::sql PkgConfig::kafka)
add_room(failover USES replicate)
add_room(service USES failover migrate stream)
add_room(endpoint USES service)
add_room(api USES endpoint PRIVATE OpenSSL::SSL anl)
add_room(cli USES api PRIVATE CLI11::CLI11)
add_built_in_files(serac_api)
target_compile_definitions(serac_api PUBLIC SERAC_VERSION="${PROJECT_VERSION}")

add_executable(serac src/cli/main.cpp)
target_link_libraries(serac PRIVATE serac_cli)
# At each start the loader looks for 47,000 symbols in one library after another, so those that have
# most of them come first.
target_link_options(serac PRIVATE LINKER:--no-as-needed,-lstdc++,-lc,-lcrypto,-lprotobuf,-laws-cpp-sdk-core,--as-needed)

file(GLOB_RECURSE unit_test_sources CONFIGURE_DEPENDS tests/unit/*.cpp)
add_executable(unit_tests ${unit_test_sources})
target_include_directories(unit_tests PRIVATE tests/unit)
target_link_libraries(unit_tests PRIVATE serac_cli GTest::gtest_main)
# Tests are quicker to compile and run unoptimised than to optimise.
target_compile_options(unit_tests PRIVATE -O0)

# The real engine, with the definitions in seams.cpp and catalog.cpp in place of its own.
file(GLOB simulation_sources CONFIGURE_DEPENDS tests/simulation/*.cpp)
add_executable(simulation ${simulation_sources})
target_include_directories(simulation PRIVATE tests)
target_link_libraries(simulation PRIVATE serac_failover serac_migrate serac_stream GTest::gtest_main)
target_compile_options(simulation PRIVATE -O1)
foreach(symbol getrandom _ZN5serac6now_msEv _ZN5serac14steady_secondsEv _ZN5serac6Copier5flushEv)
  target_link_options(simulation PRIVATE LINKER:--wrap=${symbol})
endforeach()
