#include <gtest/gtest.h>
#include <iostream>

#include "simulation/tables.h"

namespace serac::simulation {
namespace {

struct Scenario {
  const char* name;
  void (*play)(World&);
  bool is_continuous = false;
};

struct Outcome {
  std::string violation;  // The first.
  Counts counts;
};

Outcome play(const Scenario& scenario, Plan plan) {
  plan.is_continuous = scenario.is_continuous;
  World world(plan);
  if (const auto failure = failure_of([&] { scenario.play(world); })) world.expect(false, failure->what());
  return {world.violations.empty() ? "" : world.violations.front(), world.counts};
}

std::uint64_t setting(const std::string& name, std::int64_t fallback) {
  return static_cast<std::uint64_t>(
      parse_integer(environment_variable(name).value_or("")).value_or(fallback));
}

class Simulation : public testing::TestWithParam<Scenario> {};

TEST_P(Simulation, SurvivesFaultsAtRandom) {
  const std::uint64_t first = setting("FIRST_SEED", 0);
  const std::uint64_t count = setting("SEEDS", 75);
  Counts total;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const Outcome outcome = play(GetParam(), {.seed = seed});
    EXPECT_EQ(outcome.violation, "") << format(
        "Repeat it with: FIRST_SEED={} SEEDS=1 build/simulation --gtest_filter='*Random/{}'", seed,
        GetParam().name);
    total.faults += outcome.counts.faults;
    total.crashes += outcome.counts.crashes;
  }
  std::cout << format("{}: {} seeds, {} faults, {} crashes\n", GetParam().name, count, total.faults,
                      total.crashes);
}

TEST_P(Simulation, SurvivesACrashAtEveryWrite) {
  const std::int64_t writes = play(GetParam(), {.seed = 1, .crash_point = -1}).counts.writes;
  ASSERT_GT(writes, 10);
  for (std::int64_t point = 0; point < 2 * writes; ++point) {
    const Outcome outcome = play(GetParam(), {.seed = 1, .crash_point = point});
    ASSERT_EQ(outcome.violation, "") << "at crash point " << point;
    ASSERT_EQ(outcome.counts.crashes, 1);
  }
}

// In these, faults outlast a rejoin's attempts to set stranded commits aside.
TEST(RareSeeds, AFailoverGroupConverges) {
  for (const std::uint64_t seed : {1211U, 2251U, 2564U})
    EXPECT_EQ(play({"failover", fail_over}, {.seed = seed}).violation, "") << seed;
}

// In these, a stranded table seems damaged, and a crash follows when it has just got its dated name.
TEST(RareSeeds, AContinuousFailoverGroupConverges) {
  for (const std::uint64_t seed : {6500U, 10805U})
    EXPECT_EQ(play({"continuous_failover", fail_over, true}, {.seed = seed}).violation, "") << seed;
}

// In these, a table that is half displaced is in a rename's way.
TEST(RareSeeds, RenamesConverge) {
  for (const std::uint64_t seed : {404U, 653U, 738U, 744U})
    EXPECT_EQ(play({"renames", rename_and_drop}, {.seed = seed}).violation, "") << seed;
}

// In this, clean-up reads only the header of an emptied snapshot's manifest list.
TEST(RareSeeds, AStreamKeepsItsManifests) {
  EXPECT_EQ(play({"stream", stream_changes}, {.seed = 1388}).violation, "");
}

// In this, a commit's clean-up note cannot be written, and an earlier note falls due.
TEST(RareSeeds, AStateStaysRestorableForTheGracePeriod) {
  EXPECT_EQ(play({"restore", restore_past}, {.seed = 2200}).violation, "");
}

// In these, the primary stops answering when an emptied secondary has only the record back.
TEST(RareSeeds, NoHardFailoverGoesToAnEmptySite) {
  for (const std::uint64_t seed : {251U, 644U, 777U})
    EXPECT_EQ(play({"lost_site", lose_site}, {.seed = seed}).violation, "") << seed;
}

INSTANTIATE_TEST_SUITE_P(
    Jobs, Simulation,
    testing::Values(Scenario{"replication", replicate}, Scenario{"failover", fail_over},
                    Scenario{"migration", migrate}, Scenario{"stream", stream_changes},
                    Scenario{"renames", rename_and_drop}, Scenario{"continuous_replication", replicate, true},
                    Scenario{"continuous_failover", fail_over, true},
                    Scenario{"continuous_migration", migrate, true},
                    Scenario{"continuous_renames", rename_and_drop, true}, Scenario{"hazards", meet_hazards},
                    Scenario{"continuous_hazards", meet_hazards, true}, Scenario{"lost_site", lose_site},
                    Scenario{"continuous_lost_site", lose_site, true}, Scenario{"restore", restore_past},
                    Scenario{"continuous_restore", restore_past, true}),
    [](const auto& scenario) { return scenario.param.name; });

TEST(Simulator, CatchesACommitThatDoesNotWaitForItsLastFile) {
  std::string violation;
  for (std::uint64_t seed = 0; seed < 200 && violation.empty(); ++seed)
    violation = play({"", replicate}, {.seed = seed, .plants_bug = true}).violation;
  EXPECT_TRUE(violation.contains("is missing")) << violation;
}

TEST(Simulator, RepeatsASeed) {
  for (const auto scenario : {replicate, fail_over, migrate, stream_changes}) {
    const Counts first = play({"", scenario, true}, {.seed = 7}).counts;
    const Counts second = play({"", scenario, true}, {.seed = 7}).counts;
    EXPECT_EQ(std::tie(first.writes, first.faults, first.crashes),
              std::tie(second.writes, second.faults, second.crashes));
  }
}

}  // namespace

}  // namespace serac::simulation
