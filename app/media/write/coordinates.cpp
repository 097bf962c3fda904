#include "app/media/write/coordinates.hpp"

#include <regex>
#include <string>

namespace halotone {

bool has_coordinates(std::string_view text) {
  // Every repeat has a bound, since std::regex recurses on each.
  static const std::regex forms(
      // After a label, as in "[latitude: 12.345]" and "GPS (12.345".
      R"((gps|lat|latitude|lon|lng|long|longt?itude|home|location)[^a-z0-9]{0,8}[nsew]?[^a-z0-9]{0,3}\d{1,3}[.,]\d{2})"
      // Two decimals, as in "48.8577, 2.2950" and ISO 6709's "+48.8577+002.2950".
      R"(|\d[.,]\d{4,20}([^a-z0-9]|[nsew]){1,9}\d{1,3}[.,]\d{4})"
      // With hemispheres, as in "N48.85 E2.29" and NMEA's "4851.46,N,00217.70,E".
      R"(|\b[ns][: ]{0,2}\d{1,4}\.\d{2,20}[^a-z0-9]{1,6}[ew][: ]{0,2}\d|\d\.\d{2,20}[^a-z0-9]{0,4}[ns][^a-z0-9]{1,4}\d{1,5}\.\d{2})"
      // Degrees and minutes.
      R"(|\d ?(°|º|deg) ?\d{1,2}(\.\d{1,9})? ?('|′|’))",
      std::regex::icase);
  std::string plain(text);
  std::erase(plain, '\0');  // An MP4's subtitles may be UTF-16.
  return std::regex_search(plain, forms);
}

}  // namespace halotone
