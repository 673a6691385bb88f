package io.heddle.tools.selftest;

/** What an operator can switch on by itself. */
enum Part {
  SCHEDULER("yarn-rm-plugin", "HeddleScheduler"),
  POLICIES("yarn-rm-plugin", "Spread and Pack under the stock scheduler"),
  INTERCEPTOR("yarn-nm-interceptor", "processor, interceptor and listener"),
  ALLOCATOR("yarn-am-allocator", "allocator");

  final String jar;
  final String description;

  Part(String jar, String description) {
    this.jar = jar;
    this.description = description;
  }
}
