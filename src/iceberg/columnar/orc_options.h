#pragma once

#include <orc/Reader.hh>

#include <ostream>

namespace serac {

// By default the library writes warnings to the standard error, which is serac's log.
inline orc::ReaderOptions quiet_orc_options() {
  thread_local std::ostream nowhere(nullptr);
  return orc::ReaderOptions().setErrorStream(nowhere);
}

}  // namespace serac
