#pragma once

#include "base/sql/sql.h"

namespace serac {

std::unique_ptr<SqlConnection> connect_sqlite(const SqlAddress& address, SqlAccess access);
std::unique_ptr<SqlConnection> connect_postgres(const SqlAddress& address, SqlAccess access);
std::unique_ptr<SqlConnection> connect_mysql(const SqlAddress& address, SqlAccess access);

}  // namespace serac
