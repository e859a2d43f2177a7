cmake_minimum_required(VERSION 3.29)
project(serac VERSION 0.2.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers)
# That warning takes the sources of a unity build for headers.
add_compile_options(-Wno-subobject-linkage)

option(SERAC_FUZZ "Report coverage to the fuzzer in the unit tests" OFF)
option(SERAC_UNITY "Compile each module as one file" ON)
if(SERAC_UNITY)
  # GCC collects no garbage below this many KiB, which saves a sixth of its time.
  add_compile_options(--param=ggc-min-heapsize=1000000)
endif()

include(cmake/built_in_files.cmake)
include(cmake/dependencies.cmake)
include(cmake/modules.cmake)

# Lowest first. A module can include and call only the modules that it USES, and theirs.
add_module(base FAST
  PUBLIC fmt::fmt
  PRIVATE CURL::libcurl OpenSSL::Crypto nlohmann_json::nlohmann_json PkgConfig::codecs PkgConfig::sql
          PkgConfig::kerberos pugixml::pugixml aws-cpp-sdk-core AWS::aws-checksums)
add_module(avro FAST USES base)
add_module(storage FAST USES base PRIVATE Azure::azure-identity)
add_module(iceberg FAST LARGE USES avro storage PRIVATE Parquet::parquet_shared ${ORC_LIBRARY} roaring::roaring)
add_module(transfer FAST USES storage)
add_module(rewrite FAST USES iceberg transfer PRIVATE Parquet::parquet_shared ${ORC_LIBRARY} Iconv::Iconv)
add_module(catalog USES iceberg)
add_module(config USES catalog PRIVATE yaml-cpp::yaml-cpp re2::re2)
add_module(table USES config transfer)
add_module(engine USES table)
add_module(monitor USES engine)
add_module(replicate USES engine)
add_module(migrate USES engine rewrite)
add_module(extract FAST USES engine rewrite)
add_module(stream FAST LARGE USES engine PRIVATE PkgConfig::sql PkgConfig::kafka)
add_module(failover USES replicate)
add_module(recover USES failover)
add_module(jobs USES recover extract migrate monitor stream)
add_module(service USES jobs PRIVATE jwt-cpp::jwt-cpp nlohmann_json::nlohmann_json)
add_module(endpoint USES service)
add_module(api USES endpoint PRIVATE OpenSSL::SSL anl)
add_module(cli USES api PRIVATE CLI11::CLI11)
add_built_in_files(serac_api)
# These include a large header-only library, or one that must come first. The time of the first three goes
# to system calls or to OpenSSL, and optimising them fully would take a sixth of the build.
set_source_files_properties(src/api/http_server.cpp src/cli/arguments.cpp src/service/jwt.cpp
  PROPERTIES COMPILE_OPTIONS -Og)
set_source_files_properties(src/api/http_server.cpp src/cli/arguments.cpp src/service/jwt.cpp src/base/error.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(serac_api PUBLIC SERAC_VERSION="${PROJECT_VERSION}")

add_executable(serac src/cli/main.cpp)
target_link_libraries(serac PRIVATE serac_cli)
# At each start the loader looks for 47,000 symbols in one library after another, so those that have
# most of them come first.
target_link_options(serac PRIVATE LINKER:--no-as-needed,-lstdc++,-lc,-lcrypto,-lprotobuf,-laws-cpp-sdk-core,--as-needed)

add_executable(print_openapi EXCLUDE_FROM_ALL src/api/main.cpp)
target_link_libraries(print_openapi PRIVATE serac_api)

file(GLOB_RECURSE unit_test_sources CONFIGURE_DEPENDS tests/unit/*.cpp)
add_executable(unit_tests ${unit_test_sources})
target_include_directories(unit_tests PRIVATE tests/unit)
target_link_libraries(unit_tests PRIVATE serac_cli GTest::gtest_main Parquet::parquet_shared)
compile_by_folder(unit_tests)
# Tests are quicker to compile and run unoptimised than to optimise.
target_compile_options(unit_tests PRIVATE -O0)

file(GLOB simulation_sources CONFIGURE_DEPENDS tests/simulation/*.cpp)
add_executable(simulation ${simulation_sources})
target_include_directories(simulation PRIVATE tests)
target_link_libraries(simulation PRIVATE serac_jobs GTest::gtest_main)
target_compile_options(simulation PRIVATE -O1)
compile_by_folder(simulation)
