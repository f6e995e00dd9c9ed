#include <gtest/gtest.h>

#include <boost/uuid/name_generator_sha1.hpp>

#include "format/case_id.hpp"

namespace lazaret::format {
namespace {

// Stores hold these digests as ids, so they may never change.
TEST(Digest, SpellsTheNameBasedUuidOfTheText) {
  for (std::string text; text.size() < 200; text += static_cast<char>(text.size() * 7)) {
    std::string spelled;
    for (const unsigned byte : boost::uuids::name_generator_sha1(boost::uuids::uuid{})(text.data(), text.size())) {
      spelled += std::string_view("0123456789abcdefghjkmnpqrstvwxyz").at(byte % 32);
    }
    ASSERT_EQ(short_digest(text), spelled) << text.size();
  }
}

}  // namespace
}  // namespace lazaret::format
