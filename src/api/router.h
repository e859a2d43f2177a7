#pragma once

#include <functional>
#include <string>
#include <vector>

#include "service/service.h"

namespace serac {

struct Request {
  std::string method;
  std::string path;  // Still percent-encoded.
  Properties query;
  std::string token;
  std::string body;
};

struct Response {
  int status = 200;
  std::string body;
  std::string content_type = "application/json";

  static Response json(const Json& value, int status = 200) { return {status, value.dump()}; }
  static Response problem(int status, const std::string& detail);
};

// A request whose caller may make it.
struct Call {
  // A query parameter; empty if it is missing.
  std::string parameter(std::string_view name) const;
  // These throw kUsage.
  std::int64_t number(std::string_view name, std::int64_t fallback, std::int64_t most) const;
  std::int64_t id() const;
  // From `before` and `limit`, and from the parameters that `filters` maps to columns.
  PageRequest page(const Properties& filters = {}) const;
  // An inline warehouse says where the service reads and writes, which is for an admin to decide.
  void refuse_inline_warehouses(std::string_view kind) const;

  Service& service;
  Caller caller;
  Strings parts;  // What stood for each {} of the route.
  const Properties& query;
  Json body;
};

// Finds a request's route, checks its caller, words its failure, and audits it if it is no GET.
class Router {
 public:
  using Handler = std::function<Response(const Call&)>;

  explicit Router(Service& service);

  // `route` is like "GET /api/v1/catalogs/{}". Of two that fit, the first added wins.
  void add(const std::string& route, Role least, Handler handler);
  Response answer(const Request& request) const;

 private:
  struct Route {
    std::string method;
    Strings segments;
    Role least;
    Handler handler;
  };

  Response dispatch(const Request& request, const Caller& caller) const;

  Service& service_;
  std::vector<Route> routes_;
};

void add_explorer_routes(Router& router);
void add_failover_routes(Router& router);
void add_job_routes(Router& router);
void add_object_routes(Router& router);
void add_service_routes(Router& router);

}  // namespace serac
