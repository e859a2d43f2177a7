#include "api/server.h"

#define CPPHTTPLIB_OPENSSL_SUPPORT
// With the library's 5, clients that connect together wait a second for their second try.
#define CPPHTTPLIB_LISTEN_BACKLOG 1024
#include <httplib.h>

#include "api/built_in_files.h"
#include "api/rate_limit.h"
#include "api/router.h"
#include "base/bytes.h"
#include "base/log.h"
#include "base/stop.h"
#include "endpoint/endpoint.h"

namespace serac {
namespace {

constexpr std::size_t kThreads = 64;
// Writers that a switch holds must not take them all.
constexpr std::size_t kMostThreads = 1024;
constexpr std::string_view kEndpointPrefix = "/iceberg/";
constexpr std::size_t kLargestApiBody = 4 * kMiB;
constexpr std::size_t kLargestEndpointBody = 32 * kMiB;
// Each holds a thread.
constexpr int kMostStreams = 32;

std::string content_type_of(std::string_view path) {
  for (const auto& [ending, type] : {std::pair(".js", "text/javascript"),
                                     {".css", "text/css"},
                                     {".json", "application/json"},
                                     {".svg", "image/svg+xml"},
                                     {".html", "text/html; charset=utf-8"}}) {
    if (path.ends_with(ending)) return type;
  }
  return "application/octet-stream";
}

void send(const Response& response, httplib::Response& out) {
  out.status = response.status;
  if (response.status == 401) out.set_header("WWW-Authenticate", "Bearer");
  if (response.status != 204) out.set_content(response.body, response.content_type);
}

Request read(const httplib::Request& in) {
  constexpr std::string_view kBearer = "bearer ";
  const std::string authorization = in.get_header_value("Authorization");
  return {in.method == "HEAD" ? "GET" : in.method,
          in.target.substr(0, in.target.find('?')),
          {in.params.begin(), in.params.end()},
          to_lower(authorization).starts_with(kBearer) ? authorization.substr(kBearer.size()) : "",
          in.body};
}

std::unique_ptr<httplib::Server> make_server(const ServerSettings& settings) {
  if (settings.certificate_file.empty()) return std::make_unique<httplib::Server>();
  auto server =
      std::make_unique<httplib::SSLServer>(settings.certificate_file.c_str(), settings.key_file.c_str());
  if (!server->is_valid())
    fail(Fault::kUsage, "cannot use {} and {} as a TLS certificate and its key", settings.certificate_file,
         settings.key_file);
  return server;
}

}  // namespace

class Server::State {
 public:
  State(Service& service, const ServerSettings& settings)
      : service_(service), router_(service), http_(make_server(settings)) {
    configure();
    const std::size_t colon = settings.listen.rfind(':');
    const std::string host = settings.listen.substr(0, colon);
    const std::string address = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
    auto port = static_cast<int>(parse_integer(settings.listen.substr(colon + 1)).value_or(-1));
    if (colon == std::string::npos || host.empty() || port < 0 || port > 65535)
      fail(Fault::kUsage, "--listen must be like 127.0.0.1:7421");
    port = port == 0 ? http_->bind_to_any_port(address) : http_->bind_to_port(address, port) ? port : -1;
    if (port < 0) fail_with_errno("listen on", settings.listen);
    url = cat("{}://{}:{}", settings.certificate_file.empty() ? "http" : "https", host, port);
  }

  ~State() {
    stop_.request_stop();
    http_->stop();
  }

  void start() {
    listener_ = std::jthread([this] { http_->listen_after_bind(); });
    http_->wait_until_ready();
  }

  std::string url;

 private:
  void configure() {
    http_->new_task_queue = [] { return new httplib::ThreadPool(kThreads, kMostThreads); };
    http_->set_payload_max_length(kLargestEndpointBody);
    http_->set_tcp_nodelay(true);
    http_->set_keep_alive_timeout(2);
    // The library's default would let a second instance share the port.
    http_->set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
    });
    http_->set_default_headers({{"X-Content-Type-Options", "nosniff"},
                                {"Cache-Control", "no-store"},
                                {"Referrer-Policy", "no-referrer"},
                                {"Content-Security-Policy",
                                 "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' "
                                 "data:; frame-ancestors 'none'"}});
    // Without a length, the library takes the connection's next request for the body of this one.
    http_->set_pre_routing_handler([](const httplib::Request& in, httplib::Response&) {
      if (!in.has_header("Content-Length") && !in.has_header("Transfer-Encoding"))
        const_cast<httplib::Request&>(in).set_header("Content-Length", "0");  // NOLINT(*-const-cast)
      return httplib::Server::HandlerResponse::Unhandled;
    });
    const auto handle = [this](const httplib::Request& in, httplib::Response& out) {
      if (in.target != "/healthz" && !rate_limit_.admits(in.remote_addr)) {
        out.set_header("Retry-After", "1");
        return send(Response::problem(429, "this address has sent too many requests in one second"), out);
      }
      const StopScope stoppable(stop_.get_token());
      if (in.target.starts_with(kEndpointPrefix)) return answer_iceberg(in, out);
      if (in.body.size() > kLargestApiBody)
        return send(Response::problem(413, "the request is too large"), out);
      answer(read(in), out);
    };
    // A dot would not match the line break that a table's name may hold.
    const std::string any = R"([\s\S]*)";
    http_->Get(any, handle).Post(any, handle).Put(any, handle).Patch(any, handle).Delete(any, handle);
    http_->set_error_handler([this](const httplib::Request& in, httplib::Response& out) {
      if (out.status == 401) log_refusal(in);
      if (out.body.empty())
        send(Response::problem(out.status, "the request cannot be read, or is too large"), out);
    });
  }

  // Not in the audit log, which anyone who reaches the port could then fill.
  void log_refusal(const httplib::Request& in) {
    constexpr std::size_t kLongestPath = 200;
    if (!logged_refusals_.admits(in.remote_addr)) return;
    log(Severity::kWarning, "refused a request without a valid token",
        {{"address", in.remote_addr},
         {"method", in.method},
         {"path", percent_encode(in.path.substr(0, kLongestPath), "/")}});
  }

  void answer_iceberg(const httplib::Request& in, httplib::Response& out) {
    Request request = read(in);
    const EndpointReply reply =
        answer_endpoint(service_, {in.method, request.path.substr(kEndpointPrefix.size()),
                                   std::move(request.query), in.get_header_value("Authorization"),
                                   in.get_header_value("X-Client-Version"), std::move(request.body)});
    send(Response::json(reply.body, reply.status), out);
  }

  void answer(const Request& request, httplib::Response& out) {
    if (request.method != "GET") return send(router_.answer(request), out);
    if (request.path == "/healthz") return send(Response::json(Json::object({{"status", "ok"}})), out);
    if (request.path == "/api/v1/events" && service_.tokens().find(request.token))
      return stream_events(request.token, out);
    // Every view of the console has a URL, and its one page shows them all.
    const bool is_view = !request.path.starts_with("/api/") && !request.path.starts_with("/assets/") &&
                         request.path != "/metrics";
    auto file = built_in_files().find(request.path);
    if (file == built_in_files().end() && is_view) file = built_in_files().find("/index.html");
    if (file == built_in_files().end()) return send(router_.answer(request), out);
    if (file->first.starts_with("/assets/")) {
      // Their names hold a hash of their content.
      out.headers.erase("Cache-Control");
      out.set_header("Cache-Control", "max-age=31536000, immutable");
    }
    send({200, std::string(file->second), content_type_of(file->first)}, out);
  }

  void stream_events(const std::string& token, httplib::Response& out) {
    if (++streams_ > kMostStreams) {
      --streams_;
      return send(Response::problem(503, "too many event streams are open"), out);
    }
    const auto write_some = [this, token, last = service_.feed().last_number()](
                                std::size_t sent, httplib::DataSink& sink) mutable {
      std::string text = ":\n\n";
      for (const Feed::Item& item :
           sent == 0 ? std::vector<Feed::Item>{} : service_.feed().items_after(last)) {
        text += cat("event: {}\ndata: {}\n\n", item.type, item.data);
        last = item.number;
      }
      bool may_go_on = false;
      failure_of([&] { may_go_on = !stop_.stop_requested() && service_.tokens().find(token); });
      if (may_go_on) return sink.write(text.data(), text.size());
      sink.done();
      return true;
    };
    out.set_chunked_content_provider("text/event-stream", write_some, [this](bool) { --streams_; });
  }

  Service& service_;
  const Router router_;
  RateLimit rate_limit_;
  RateLimit logged_refusals_{1};
  std::unique_ptr<httplib::Server> http_;
  std::stop_source stop_;
  std::atomic<int> streams_ = 0;
  std::jthread listener_;
};

Server::Server(Service& service, const ServerSettings& settings)
    : state_(std::make_unique<State>(service, settings)) {}

Server::~Server() = default;

void Server::start() { state_->start(); }

const std::string& Server::url() const { return state_->url; }

}  // namespace serac
