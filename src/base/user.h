#pragma once

#include <string>

namespace serac {

// HADOOP_USER_NAME, else the name of the account that runs this process.
std::string hadoop_user_name();
std::string host_name();

}  // namespace serac
