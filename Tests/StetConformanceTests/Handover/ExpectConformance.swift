import Testing

/// `expect` reads a value as `set` does, so a patch checks what its reviewer reads in it.
@Suite struct ExpectConformance {
  /// As Unix seconds this is the time below, and as seconds since 2001 it is in 2026.
  private static let undecided: Setup =
    "CREATE TABLE e(id KEY, created_at INTEGER); INSERT INTO e VALUES (1, 794068200)"

  @Test(arguments: Backend.engines, ["1995-03-01 14:30:00", "2026-03-01 14:30:00"])
  func aDateIsRefusedWhileItsUnitIsUndecided(backend: Backend, time: String) throws {
    let bench = try Bench(backend, Self.undecided)
    let refusalOfSet = try bench.refuse("edit e 1", "set created_at \(time)")
    let refusal = try bench.refuse("edit e 1", "expect created_at \(time)")
    #expect(refusal == refusalOfSet)
  }

  @Test(arguments: Backend.engines)
  func theStoredNumberOrADeclarationSettlesIt(backend: Backend) throws {
    let bench = try Bench(backend, Self.undecided)
    try bench.accept("edit e 1", "expect created_at 794068200")
    let declaration = "declare e.created_at as unix-seconds"
    try bench.accept(declaration, "edit e 1", "expect created_at 1995-03-01 14:30:00")
    #expect(
      try bench.refuse(declaration, "edit e 1", "expect created_at 2026-03-01 14:30:00")
        .contains("1995-03-01"))
  }
}
