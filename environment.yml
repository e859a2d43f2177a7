# The compiler, the build tools and the libraries that serac links.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx=15.3.0
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - mold=2.40.4
  - pkg-config=0.29.2
  - clang-tools=22.1.0
  - clang-22=22.1.5
  - gtest=1.18.0

  - aws-sdk-cpp=1.11.833
  - cli11=2.7.2
  - cpp-httplib=0.43.2
  - croaring=4.7.0
  - fmt=12.1.0
  - krb5=1.22.2
  - libarrow=25.0.0
  - libcurl=8.23.0
  - libdeflate=1.26
  - libparquet=25.0.0
  - libpq=18.6
  - librdkafka=2.14.1
  - libsqlite=3.54.1
  - lz4-c=1.10.0
  - mariadb-connector-c=3.4.8
  - nlohmann_json=3.12.0
  - openssl=3.6.5
  - orc=2.3.1
  - pugixml=1.15
  - re2=2025.11.05
  - snappy=1.2.2
  - xxhash=0.8.3
  - yaml-cpp=0.8.0
  - zlib=1.3.2
  - zstd=1.5.7
