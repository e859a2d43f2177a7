#include <arrow/adapters/orc/adapter.h>
#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/json/from_string.h>
#include <arrow/table.h>
#include <gtest/gtest.h>

#include "fuzz/fuzzer.h"
#include "iceberg/columnar/arrow_files.h"
#include "rewrite/acid.h"
#include "support/memory_store.h"

namespace serac {
namespace {

// Three inserts, of which write 2 was aborted.
std::string file_of_events() {
  const auto type = arrow::struct_({{"operation", arrow::int32()},
                                    {"originalTransaction", arrow::int64()},
                                    {"bucket", arrow::int32()},
                                    {"rowId", arrow::int64()},
                                    {"currentTransaction", arrow::int64()},
                                    {"row", arrow::struct_({{"id", arrow::int64()}})}});
  const auto events = value_of(arrow::json::ArrayFromJSONString(
      type, "[[0, 1, 7, 0, 1, [10]], [0, 2, 7, 0, 2, [20]], [0, 3, 7, 0, 3, [null]]]"));
  const auto out = value_of(arrow::io::BufferOutputStream::Create());
  const auto writer = value_of(arrow::adapters::orc::ORCFileWriter::Open(out.get()));
  check(writer->Write(
      *value_of(arrow::Table::FromChunkedStructArray(std::make_shared<arrow::ChunkedArray>(events)))));
  check(writer->Close());
  return value_of(out->Finish())->ToString();
}

// Deletes go by position, so both readers must find the same rows.
std::size_t count_valid_events(std::string_view file) {
  MemoryStore store;
  store.put("/events", file, {});
  const Footer footer = read_footer(store, "/events", file.size());
  if (!rewrite::holds_events(footer) || footer.columns.back().children.empty())
    fail(Fault::kDamaged, "it holds no events");
  const rewrite::ValidWrites valid{.invalid = {2}};
  std::size_t identities = 0;
  rewrite::read_identities(store, "/events", file.size(), valid,
                           [&](const rewrite::RowIdentity&) { ++identities; });
  std::size_t rows = 0;
  const rewrite::Column id{.name = "id", .id = 1, .type = {Primitive::kLong}, .source = 0};
  rewrite::read_values({&store, "/events", file.size(), FileFormat::kOrc, {id}, {}, valid},
                       [&](std::span<const rewrite::Values> batch) { rows += batch.front().size(); });
  EXPECT_EQ(rows, identities);
  return rows;
}

TEST(FuzzHive, AcidEvents) {
  const std::string file = file_of_events();
  EXPECT_EQ(count_valid_events(file), 2);
  fuzz({file}, count_valid_events);
}

}  // namespace
}  // namespace serac
