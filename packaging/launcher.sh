#!/bin/sh
# Starts serac, telling its bundled libraries where their files are. Variables already set stand.

self=$0
[ -L "$self" ] && self=$(readlink -f -- "$self")
case $self in /*) ;; *) self=$PWD/$self ;; esac
bundle=${self%/*}/../lib/serac

# The system's authorities come first, since they include those that its administrator has added.
if [ -z "${SSL_CERT_FILE:-}" ]; then
  for SSL_CERT_FILE in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt \
    /etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem /etc/ssl/ca-bundle.pem "$bundle/cacert.pem"; do
    [ -r "$SSL_CERT_FILE" ] && break
  done
fi
export SSL_CERT_FILE
export SERAC_LAUNCHER="$self"
export MARIADB_PLUGIN_DIR="${MARIADB_PLUGIN_DIR:-$bundle/mariadb/plugin}"
export SASL_PATH="${SASL_PATH:-$bundle/sasl2}"

exec "$bundle/serac" "$@"
