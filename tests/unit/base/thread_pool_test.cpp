#include "base/thread_pool.h"

#include <atomic>

#include "base/stop.h"
#include "support/testing.h"

namespace serac {
namespace {

TEST(ThreadPool, NestedLoopsRunEveryStepOnce) {
  ThreadPool pool(3);
  std::atomic<std::size_t> sum = 0;
  pool.for_each(20, [&](std::size_t outer) {
    pool.for_each(50, [&](std::size_t inner) { sum += (outer * 50) + inner; });
  });
  EXPECT_EQ(sum, 999 * 1000 / 2);
}

TEST(ThreadPool, AFailureEndsTheLoopAndReachesTheCaller) {
  ThreadPool pool(1);
  std::size_t steps = 0;
  EXPECT_TRUE(fails_with(Fault::kDenied, "no", [&] {
    pool.for_each(10, [&](std::size_t) {
      if (++steps == 3) fail(Fault::kDenied, "no");
    });
  }));
  EXPECT_EQ(steps, 3);
}

TEST(ThreadPool, HeedsTheCallersStopToken) {
  ThreadPool pool(4);
  std::stop_source stop;
  const StopScope scope(stop.get_token());
  EXPECT_TRUE(fails_with(Fault::kStopped, "", [&] {
    pool.for_each(4, [&](std::size_t) {
      stop.request_stop();
      sleep_seconds(3600);
    });
  }));
}

}  // namespace
}  // namespace serac
