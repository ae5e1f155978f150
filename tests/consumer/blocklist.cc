#include <iostream>
#include <set>
#include <string>

#include "bloomlab/filters/filter.h"

int main() {
  std::set<std::string> database;  // Stands for something slow.
  for (int i = 0; i < 100'000; ++i) {
    database.insert("https://bad.example/" + std::to_string(i));
  }

  absl::StatusOr<bloomlab::Filter> filter =
      bloomlab::Filter::Create({.num_keys = database.size(), .fpr = 0.01});
  if (!filter.ok()) {
    std::cerr << filter.status() << '\n';
    return 1;
  }
  for (const std::string& url : database) filter->Insert(url);

  int lookups = 0;
  int blocked = 0;
  for (int i = 99'990; i < 199'990; ++i) {
    const std::string url = "https://bad.example/" + std::to_string(i);
    if (!filter->MayContain(url)) continue;  // Surely not on the list.
    ++lookups;
    blocked += database.contains(url);
  }
  std::cout << blocked << " of 100000 URLs blocked, with " << lookups
            << " slow lookups\n";
}
