#include "base/kerberos.h"

#include <gssapi/gssapi_ext.h>
#include <gssapi/gssapi_krb5.h>

#include <array>
#include <mutex>

#include "base/error.h"
#include "base/hash.h"

namespace serac {
namespace {

gss_buffer_desc buffer_of(std::string_view bytes) { return {bytes.size(), const_cast<char*>(bytes.begin())}; }

std::string take(gss_buffer_desc& buffer) {
  std::string bytes(static_cast<const char*>(buffer.value), buffer.length);
  OM_uint32 minor = 0;
  gss_release_buffer(&minor, &buffer);
  return bytes;
}

std::string describe(OM_uint32 status, int kind) {
  OM_uint32 minor = 0;
  OM_uint32 more = 0;
  gss_buffer_desc text{};
  gss_display_status(&minor, status, kind, GSS_C_NO_OID, &more, &text);
  return take(text);
}

gss_OID spnego_oid() {
  static std::array<unsigned char, 6> bytes{0x2b, 0x06, 0x01, 0x05, 0x05, 0x02};
  static gss_OID_desc oid{bytes.size(), bytes.data()};
  return &oid;
}

}  // namespace

struct KerberosSession::State {
  ~State() {
    gss_delete_sec_context(&minor, &context, GSS_C_NO_BUFFER);
    gss_release_cred(&minor, &credentials);
    gss_release_name(&minor, &server);
    gss_release_name(&minor, &client);
  }

  void check(OM_uint32 major) const {
    if (GSS_ERROR(major) == 0) return;
    fail(Fault::kDenied, "Kerberos login to {} failed: {}", service,
         minor != 0 ? describe(minor, GSS_C_MECH_CODE) : describe(major, GSS_C_GSS_CODE));
  }

  void import_name(const std::string& principal, gss_name_t& name) {
    gss_buffer_desc text = buffer_of(principal);
    check(gss_import_name(&minor, &text, GSS_KRB5_NT_PRINCIPAL_NAME, &name));
  }

  void log_in(const std::string& keytab, const std::string& principal) {
    if (!principal.empty()) import_name(principal, client);
    // Tickets stay in this process, apart for each login, and the library renews them.
    const std::string cache = "MEMORY:serac-" + fingerprint(keytab + '\n' + principal);
    std::array<gss_key_value_element_desc, 2> settings{
        {{"client_keytab", keytab.c_str()}, {"ccache", cache.c_str()}}};
    const gss_key_value_set_desc store{settings.size(), settings.data()};
    gss_OID_set_desc mechanisms{1, mechanism};
    check(gss_acquire_cred_from(&minor, client, GSS_C_INDEFINITE, &mechanisms, GSS_C_INITIATE, &store,
                                &credentials, nullptr, nullptr));
  }

  std::string service;
  gss_OID mechanism = GSS_C_NO_OID;
  gss_name_t server = GSS_C_NO_NAME;
  gss_name_t client = GSS_C_NO_NAME;
  gss_cred_id_t credentials = GSS_C_NO_CREDENTIAL;
  gss_ctx_id_t context = GSS_C_NO_CONTEXT;
  OM_uint32 minor = 0;
  bool established = false;
};

namespace {

// A login empties its cache before it fills it, under the feet of any other thread.
std::mutex& cache_mutex() {
  static std::mutex mutex;
  return mutex;
}

}  // namespace

KerberosSession::KerberosSession(const Properties& properties, std::string service, Mechanism mechanism)
    : state_(std::make_unique<State>()) {
  state_->service = std::move(service);
  state_->mechanism = mechanism == Mechanism::kSpnego ? spnego_oid() : gss_mech_krb5;
  state_->import_name(state_->service, state_->server);
  if (const auto keytab = find_property(properties, {"kerberos.keytab"})) {
    const std::scoped_lock lock(cache_mutex());
    state_->log_in(*keytab, find_property(properties, {"kerberos.principal"}).value_or(""));
  }
}

KerberosSession::~KerberosSession() = default;

std::string KerberosSession::step(std::string_view token) {
  const std::scoped_lock lock(cache_mutex());
  gss_buffer_desc input = buffer_of(token);
  gss_buffer_desc output{};
  const OM_uint32 major = gss_init_sec_context(
      &state_->minor, state_->credentials, &state_->context, state_->server, state_->mechanism,
      GSS_C_MUTUAL_FLAG | GSS_C_SEQUENCE_FLAG | GSS_C_INTEG_FLAG | GSS_C_CONF_FLAG, GSS_C_INDEFINITE,
      GSS_C_NO_CHANNEL_BINDINGS, token.empty() ? GSS_C_NO_BUFFER : &input, nullptr, &output, nullptr,
      nullptr);
  std::string next = take(output);
  state_->check(major);
  state_->established = major == GSS_S_COMPLETE;
  return next;
}

bool KerberosSession::is_established() const { return state_->established; }

std::string KerberosSession::wrap(std::string_view bytes, bool encrypt) {
  gss_buffer_desc input = buffer_of(bytes);
  gss_buffer_desc output{};
  state_->check(gss_wrap(&state_->minor, state_->context, encrypt ? 1 : 0, GSS_C_QOP_DEFAULT, &input, nullptr,
                         &output));
  return take(output);
}

std::string KerberosSession::unwrap(std::string_view bytes) {
  gss_buffer_desc input = buffer_of(bytes);
  gss_buffer_desc output{};
  state_->check(gss_unwrap(&state_->minor, state_->context, &input, &output, nullptr, nullptr));
  return take(output);
}

}  // namespace serac
