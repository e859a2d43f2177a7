#include "api/http_server.h"

#define CPPHTTPLIB_OPENSSL_SUPPORT
// With the library's 5, clients that connect together wait a second for their second try.
#define CPPHTTPLIB_LISTEN_BACKLOG 1024
#include <httplib.h>

#include "api/connections.h"
#include "base/background.h"
#include "base/bytes.h"
#include "base/deadline.h"
#include "base/stop.h"
#include "base/text.h"

namespace serac {
namespace {

constexpr std::uint64_t kBodyMemory = 128 * kMiB;
constexpr std::uint64_t kLargestUncountedBody = 64 * kKiB;
constexpr double kWaitForMemorySeconds = 10;
constexpr double kBodySeconds = 60;

// The listener hands each connection on at once.
class InlineQueue : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> accept) override {
    accept();
    return true;
  }
  void shutdown() override {}
};

Request request_of(const httplib::Request& in) {
  return {in.method,
          in.target.substr(0, in.target.find('?')),
          {in.params.begin(), in.params.end()},
          in.get_header_value("Authorization"),
          in.get_header_value(in.has_header("X-Client-Version") ? "X-Client-Version" : "User-Agent"),
          in.remote_addr,
          in.has_header("Transfer-Encoding") ? std::nullopt
                                             : std::optional(in.get_header_value_u64("Content-Length")),
          in.body,
          in.get_header_value("If-Match")};
}

void send(const Response& response, httplib::Response& out) {
  out.status = response.status;
  for (const auto& [name, value] : response.headers) {
    out.headers.erase(name);
    out.set_header(name, value);
  }
  if (response.stream) {
    out.set_chunked_content_provider(response.content_type,
                                     [next = response.stream](std::size_t, httplib::DataSink& sink) {
                                       if (const std::optional<std::string> part = next())
                                         return sink.write(part->data(), part->size());
                                       sink.done();
                                       return true;
                                     });
  } else if (response.status != 204) {
    out.set_content(response.body, response.content_type);
  }
}

// The one that this thread serves. The library gives its handlers no way to it.
Connections::Connection*& this_connection() {
  thread_local Connections::Connection* connection = nullptr;
  return connection;
}

}  // namespace

class HttpServer::State : public httplib::Server {
 public:
  State(const ServerSettings& settings, HttpServer::Handlers handlers) : handlers_(std::move(handlers)) {
    if (!settings.certificate_file.empty()) {
      tls_.emplace(settings.certificate_file.c_str(), settings.key_file.c_str());
      if (!tls_->is_valid())
        fail(Fault::kUsage, "cannot use {} and {} as a TLS certificate and its key",
             settings.certificate_file, settings.key_file);
    }
    configure();
    const std::size_t colon = settings.listen.rfind(':');
    const std::string host = settings.listen.substr(0, colon);
    const std::string address = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
    auto port = static_cast<int>(parse_integer(settings.listen.substr(colon + 1)).value_or(-1));
    if (colon == std::string::npos || host.empty() || port < 0 || port > 65535)
      fail(Fault::kUsage, "the address to listen on must be like 127.0.0.1:7421, not '{}'", settings.listen);
    port = port == 0 ? bind_to_any_port(address) : bind_to_port(address, port) ? port : -1;
    if (port < 0) fail_with_errno("listen on", settings.listen);
    url = format("{}://{}:{}", tls_ ? "https" : "http", host, port);
  }

  ~State() override {
    stop_.request_stop();
    stop();
  }

  void start() {
    listener_ = in_background("accept connections", [this] {
      if (!listen_after_bind()) fail_with_errno("listen on", url);
    });
    wait_until_ready();
  }

  std::string url;

 private:
  void configure() {
    new_task_queue = [] { return new InlineQueue(); };
    set_payload_max_length(kMaxBodyBytes);
    set_tcp_nodelay(true);
    set_keep_alive_timeout(2);
    // The library's default would let a second instance share the port.
    set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
    });
    set_default_headers({{"X-Content-Type-Options", "nosniff"},
                         {"Cache-Control", "no-store"},
                         {"Referrer-Policy", "no-referrer"},
                         {"Content-Security-Policy",
                          "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' "
                          "data:; frame-ancestors 'none'"}});
    set_expect_100_continue_handler([this](const httplib::Request& in, httplib::Response& out) {
      const std::optional<Response> refusal = handlers_.screen(request_of(in));
      if (refusal) send(*refusal, out);
      return refusal ? refusal->status : 100;
    });
    set_pre_routing_handler([this](const httplib::Request& in, httplib::Response& out) {
      // Without a length, the library takes the connection's next request for the body of this one.
      if (!in.has_header("Content-Length") && !in.has_header("Transfer-Encoding"))
        const_cast<httplib::Request&>(in).set_header("Content-Length", "0");  // NOLINT(*-const-cast)
      const std::optional<Response> refusal = admit(request_of(in));
      if (refusal) send(*refusal, out);
      // The body of a refused request is read too, but not kept.
      this_connection()->wait_for_client(refusal ? Connections::kHeadSeconds : kBodySeconds);
      return refusal ? HandlerResponse::Handled : HandlerResponse::Unhandled;
    });
    const auto handle = [this](const httplib::Request& in, httplib::Response& out) {
      Connections::Connection& connection = *this_connection();
      connection.clear_deadline();
      if (in.body.size() <= kLargestUncountedBody) connection.body_memory.reset();
      const Response response = handlers_.answer(request_of(in));
      send(response, out);
      if (!response.stream) connection.wait_for_client(kBodySeconds);
    };
    // A dot would not match the line break that a table's name may hold.
    const std::string any = R"([\s\S]*)";
    Get(any, handle).Post(any, handle).Put(any, handle).Patch(any, handle).Delete(any, handle);
    set_error_handler([this](const httplib::Request&, httplib::Response& out) {
      if (out.body.empty())
        send(handlers_.refuse(out.status, "the request cannot be read, or is too large"), out);
    });
  }

  std::optional<Response> admit(const Request& request) {
    this_connection()->clear_deadline();
    if (std::optional<Response> refusal = handlers_.screen(request)) return refusal;
    const std::uint64_t size = request.body_size.value_or(kMaxBodyBytes);
    if (size <= kLargestUncountedBody) return std::nullopt;
    try {
      run_within(kWaitForMemorySeconds, "waiting for other large requests",
                 [&] { this_connection()->body_memory = body_memory_.acquire(size); });
      return std::nullopt;
    } catch (const Error& error) {
      return handlers_.refuse(503, error.what());
    }
  }

  bool process_and_close_socket(socket_t socket) override {
    connections_.add(socket, [this, socket](Connections::Connection& connection) {
      const StopScope stoppable(stop_.get_token());
      this_connection() = &connection;
      tls_ ? serve_tls(socket) : serve_plain(socket);
      httplib::detail::shutdown_socket(socket);
    });
    return true;
  }

  // The library's own loop takes a new stream for each request, and so loses what it has read of the next.
  // Returns whether the connection ends in order.
  bool serve_requests(httplib::Stream& stream) {
    std::string address;
    int port = 0;
    stream.get_remote_ip_and_port(address, port);
    bool is_closed = false;
    for (std::size_t left = keep_alive_max_count_; left > 0 && !is_closed; --left) {
      if (!stream.is_readable() &&
          !httplib::detail::keep_alive(svr_sock_, stream.socket(), keep_alive_timeout_sec_))
        break;
      const bool may_go_on = process_request(stream, address, port, "", 0, left == 1, is_closed, nullptr);
      this_connection()->body_memory.reset();
      this_connection()->wait_for_client(Connections::kHeadSeconds);
      if (!may_go_on) return false;
    }
    return true;
  }

  void serve_plain(socket_t socket) {
    httplib::detail::SocketStream stream(socket, read_timeout_sec_, 0, write_timeout_sec_, 0);
    serve_requests(stream);
  }

  void serve_tls(socket_t socket) {
    namespace tls = httplib::tls;
    if (!tls_) return;
    const std::unique_ptr<void, void (*)(void*)> session(tls::create_session(tls_->tls_context(), socket),
                                                         tls::free_session);
    tls::TlsError error;
    if (!session || !tls::accept_nonblocking(session.get(), socket, read_timeout_sec_, 0, &error)) return;
    httplib::detail::SSLSocketStream stream(socket, session.get(), read_timeout_sec_, 0, write_timeout_sec_,
                                            0);
    tls::shutdown(session.get(), serve_requests(stream));
  }

  const HttpServer::Handlers handlers_;
  std::optional<httplib::SSLServer> tls_;  // Only for the context that it sets up.
  Semaphore body_memory_{kBodyMemory};
  std::stop_source stop_;
  Connections connections_;
  Heartbeat deadlines_{"close slow connections", 1, [this] {
                         connections_.close_waiting(false);
                         return true;
                       }};
  std::jthread listener_;
};

HttpServer::HttpServer(const ServerSettings& settings, Handlers handlers)
    : state_(std::make_unique<State>(settings, std::move(handlers))) {}

HttpServer::~HttpServer() = default;

void HttpServer::start() { state_->start(); }

const std::string& HttpServer::url() const { return state_->url; }

}  // namespace serac
