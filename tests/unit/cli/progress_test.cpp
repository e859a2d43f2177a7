#include "cli/progress.h"

#include <gtest/gtest.h>

namespace serac {
namespace {

TEST(Progress, KeepsANameFromSteeringTheTerminal) {
  Progress progress(false);
  ::testing::internal::CaptureStderr();
  progress.vanished("sales.a\x1b[2Jb", true);
  progress.warned("one\rtwo\nthree");
  EXPECT_EQ(::testing::internal::GetCapturedStderr(),
            "warning: the source no longer has sales.a [2Jb; its replica stays\nwarning: one two\n  three\n");
}

}  // namespace
}  // namespace serac
