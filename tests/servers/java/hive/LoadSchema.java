import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** Usage: LoadSchema DATABASE SCRIPT. Creates a Derby database from one of Hive's SQL scripts. */
public class LoadSchema {
  public static void main(String[] arguments) throws Exception {
    String script = Files.readString(Path.of(arguments[1])).replaceAll("--.*", "");
    // A lock-free commit compares a table's parameter, and Derby cannot compare CLOBs.
    script = script.replaceAll("(\"TABLE_PARAMS\" \\(.*)CLOB", "$1VARCHAR(32672)");
    String url = "jdbc:derby:" + arguments[0];
    try (Connection connection = DriverManager.getConnection(url + ";create=true");
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      for (String sql : script.split(";")) {
        if (!sql.isBlank()) {
          statement.execute(sql);
        }
      }
      connection.commit();
    }
    shutDown(url);
  }

  /** Spares every copy of the database a recovery when it opens. */
  static void shutDown(String url) throws SQLException {
    try {
      DriverManager.getConnection(url + ";shutdown=true");
    } catch (SQLException e) {
      // Derby reports a clean shutdown as this error.
      if (!e.getSQLState().equals("08006")) {
        throw e;
      }
    }
  }
}
