# The test servers that are programs of their own, and the tools that install or run the others.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - go-nocgo=1.26.3
  - krb5=1.22.2
  - moto=5.1.22
  - mysql-client=9.6.0
  - mysql-server=9.6.0
  - nodejs=24.16.0
  - openssl=3.6.5
  - python=3.12.15
  - seaweedfs=4.18
