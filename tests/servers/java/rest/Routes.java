import static org.apache.iceberg.rest.CatalogHandlers.*;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogProperties.SnapshotMode;
import org.apache.iceberg.rest.RESTRequest;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.RESTSerializers;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.requests.*;

/** Hands each request to Iceberg's CatalogHandlers, which decide everything about it. */
record Routes(JdbcCatalog catalog) {
  static final ObjectMapper JSON =
      new ObjectMapper()
          .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE);

  static {
    RESTSerializers.registerAll(JSON);
  }

  /** Returns null where the reply has no body. */
  RESTResponse answer(HttpExchange request) {
    String[] path = request.getRequestURI().getRawPath().substring("/v1/".length()).split("/");
    Namespace namespace = null;
    TableIdentifier name = null;
    if (path[0].equals("namespaces") && path.length > 1) {
      namespace = RESTUtil.decodeNamespaceAsPathSegment(path[1], "%1F");
      path[1] = "*";
      if (path.length > 3) {
        name = TableIdentifier.of(namespace, RESTUtil.decodePathSegment(path[3]));
        path[3] = "*";
      }
    }
    return route(request.getRequestMethod() + " " + String.join("/", path), request, namespace, name);
  }

  private RESTResponse route(
      String route, HttpExchange request, Namespace namespace, TableIdentifier name) {
    String rawQuery = request.getRequestURI().getRawQuery();
    Map<String, String> query = rawQuery == null ? Map.of() : RESTUtil.decodeFormData(rawQuery);
    String token = query.get("pageToken");
    String size = query.getOrDefault("pageSize", "1000000");
    switch (route) {
      case "GET namespaces" -> {
        String parent = query.get("parent");
        Namespace under = parent == null ? Namespace.empty() : RESTUtil.namespaceFromQueryParam(parent);
        return listNamespaces(catalog, under, token, size);
      }
      case "POST namespaces" -> {
        return createNamespace(catalog, body(request, CreateNamespaceRequest.class));
      }
      case "GET namespaces/*" -> {
        return loadNamespace(catalog, namespace);
      }
      case "POST namespaces/*/properties" -> {
        return updateNamespaceProperties(
            catalog, namespace, body(request, UpdateNamespacePropertiesRequest.class));
      }
      case "HEAD namespaces/*" -> namespaceExists(catalog, namespace);
      case "DELETE namespaces/*" -> dropNamespace(catalog, namespace);

      case "GET namespaces/*/tables" -> {
        return listTables(catalog, namespace, token, size);
      }
      case "POST namespaces/*/tables" -> {
        CreateTableRequest create = body(request, CreateTableRequest.class);
        return create.stageCreate()
            ? stageTableCreate(catalog, namespace, create)
            : createTable(catalog, namespace, create);
      }
      case "POST namespaces/*/register" -> {
        return registerTable(catalog, namespace, body(request, RegisterTableRequest.class));
      }
      case "GET namespaces/*/tables/*" -> {
        String snapshots = query.getOrDefault("snapshots", "all").toUpperCase(Locale.ROOT);
        return loadTable(catalog, name, SnapshotMode.valueOf(snapshots));
      }
      case "POST namespaces/*/tables/*" -> {
        return updateTable(catalog, name, body(request, UpdateTableRequest.class));
      }
      case "HEAD namespaces/*/tables/*" -> tableExists(catalog, name);
      case "DELETE namespaces/*/tables/*" -> {
        if (Boolean.parseBoolean(query.get("purgeRequested"))) {
          purgeTable(catalog, name);
        } else {
          dropTable(catalog, name);
        }
      }
      case "POST tables/rename" -> renameTable(catalog, body(request, RenameTableRequest.class));

      case "GET namespaces/*/views" -> {
        return listViews(catalog, namespace, token, size);
      }
      case "POST namespaces/*/views" -> {
        return createView(catalog, namespace, body(request, CreateViewRequest.class));
      }
      case "POST namespaces/*/register-view" -> {
        return registerView(catalog, namespace, body(request, RegisterViewRequest.class));
      }
      case "GET namespaces/*/views/*" -> {
        return loadView(catalog, name);
      }
      case "POST namespaces/*/views/*" -> {
        return updateView(catalog, name, body(request, UpdateTableRequest.class));
      }
      case "HEAD namespaces/*/views/*" -> viewExists(catalog, name);
      case "DELETE namespaces/*/views/*" -> dropView(catalog, name);
      case "POST views/rename" -> renameView(catalog, body(request, RenameTableRequest.class));

      default -> throw new BadRequestException("No route for request: %s", route);
    }
    return null;
  }

  private static <T extends RESTRequest> T body(HttpExchange request, Class<T> type) {
    try {
      T body = JSON.readValue(request.getRequestBody(), type);
      body.validate();
      return body;
    } catch (IOException e) {
      throw new BadRequestException("Malformed request: %s", e.getMessage());
    }
  }
}
