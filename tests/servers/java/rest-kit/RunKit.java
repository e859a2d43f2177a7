import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCompatibilityKitCatalogTests;
import org.apache.iceberg.rest.RESTCompatibilityKitViewCatalogTests;
import org.apache.iceberg.util.JsonUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs the compatibility kit against the catalog that the system properties name, and writes each
 * test's outcome to a JSON file.
 */
public final class RunKit implements TestExecutionListener {
  private final Map<String, Map<String, String>> outcomes = new LinkedHashMap<>();

  /** The kit puts some tables in /tmp itself, and the endpoint takes them only in its warehouse. */
  public static class Tables extends RESTCompatibilityKitCatalogTests {
    @Override
    protected String baseTableLocation(TableIdentifier table) {
      String folder = System.getProperty("java.io.tmpdir");
      return "file:" + folder + "/" + table.namespace() + "/" + table.name();
    }

    @Override
    protected boolean supportsNestedNamespaces() {
      return true;
    }

    @Override
    protected boolean supportsVariant() {
      return true;
    }

    /** The kit clears only two namespaces between tests, and nested ones are not among them. */
    @AfterEach
    void dropAllNamespaces() {
      catalog().listNamespaces().forEach(this::drop);
    }

    private void drop(Namespace namespace) {
      catalog().listNamespaces(namespace).forEach(this::drop);
      catalog().listTables(namespace).forEach(table -> catalog().dropTable(table, false));
      catalog().dropNamespace(namespace);
    }
  }

  public static void main(String[] arguments) throws Exception {
    RunKit listener = new RunKit();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(
                    selectClass(Tables.class),
                    selectClass(RESTCompatibilityKitViewCatalogTests.class))
                .configurationParameter("rck.local", "false")
                .build(),
            listener);
    Files.write(Path.of(arguments[0]), JsonUtil.mapper().writeValueAsBytes(listener.outcomes));
    System.exit(0); // The kit leaves some of its clients open.
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    record(test, "SKIPPED", reason);
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    result.getThrowable().ifPresent(Throwable::printStackTrace);
    if (test.isTest() || result.getThrowable().isPresent()) {
      record(test, result.getStatus().name(), result.getThrowable().map(String::valueOf).orElse(""));
    }
  }

  private void record(TestIdentifier test, String status, String reason) {
    String name =
        test.getSource().orElse(null) instanceof MethodSource method
            ? method.getMethodName()
            : test.getDisplayName();
    outcomes.put(test.getUniqueId(), Map.of("name", name, "status", status, "reason", reason));
  }
}
