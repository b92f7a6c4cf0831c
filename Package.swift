// swift-tools-version: 6.0
import PackageDescription

// One file that runs without a Swift toolchain, and starts in half the time.
let staticRuntime: [String] = [
  "-static-stdlib", "-Xclang-linker", "-static-libgcc",
  "-L", Context.packageDirectory + "/Sources/stet/Linking",
]

let package = Package(
  name: "stet",
  platforms: [.macOS(.v15), .iOS(.v18)],
  products: [
    .executable(name: "stet", targets: ["stet"]),
    .library(name: "Stet", targets: ["StetDrafts", "StetStore"]),
    .library(name: "StetKit", targets: ["StetKit"]),
  ],
  targets: [
    .systemLibrary(name: "CStetSQLite", providers: [.apt(["libsqlite3-dev"])]),
    .systemLibrary(name: "CStetEditLine", providers: [.apt(["libedit-dev"])]),
    .systemLibrary(name: "CStetZlib", providers: [.apt(["zlib1g-dev"])]),
    .systemLibrary(name: "CStetDigest", providers: [.apt(["libmd-dev"])]),
    .target(name: "StetDrafts"),
    .target(name: "StetValues", dependencies: ["StetDrafts"]),
    .target(name: "StetEngine", dependencies: ["StetDrafts", "StetValues"]),
    .target(name: "StetSQL", dependencies: ["StetDrafts", "StetValues", "StetEngine"]),
    .target(name: "StetSaving", dependencies: ["StetDrafts", "StetValues", "StetEngine"]),
    .target(
      name: "StetSQLite",
      dependencies: ["StetDrafts", "StetValues", "StetEngine", "StetSQL", "CStetSQLite"]),
    .target(
      name: "StetPostgres", dependencies: ["StetDrafts", "StetValues", "StetEngine", "StetSQL"]),
    .target(
      name: "StetCoreData",
      dependencies: ["StetDrafts", "StetValues", "StetEngine", "StetSQLite", "CStetZlib"]),
    .target(
      name: "StetHistory",
      dependencies: ["StetDrafts", "StetValues", "StetEngine", "StetSQLite", "StetPostgres"]),
    .target(
      name: "StetStore",
      dependencies: [
        "StetDrafts", "StetValues", "StetEngine", "StetSQLite", "StetPostgres", "StetCoreData",
        "StetHistory", "StetSaving",
      ]),
    .target(
      name: "StetKit", dependencies: ["StetDrafts", "StetValues", "StetEngine", "StetStore"]),
    .target(
      name: "StetExchange",
      dependencies: [
        "StetDrafts", "StetValues", "StetEngine", "StetSaving", "StetSQLite", "StetStore",
        "CStetDigest",
      ],
      linkerSettings: [.linkedLibrary("md", .when(platforms: [.linux]))]),
    .target(
      name: "StetShell",
      dependencies: ["StetDrafts", "StetValues", "StetEngine", "StetStore", "StetExchange"]),
    .executableTarget(
      name: "stet",
      dependencies: [
        "StetDrafts", "StetValues", "StetEngine", "StetStore", "StetExchange", "StetShell",
        "CStetEditLine",
      ],
      exclude: ["Linking"],
      linkerSettings: [
        .unsafeFlags(staticRuntime, .when(platforms: [.linux], configuration: .release))
      ]),
    .executableTarget(
      name: "LibraryExample", dependencies: ["StetKit"], path: "Examples/Library",
      packageAccess: false),
    .executableTarget(
      name: "LibraryBenchmark", dependencies: ["StetKit", "CStetSQLite"],
      path: "Tests/Benchmark/Library", packageAccess: false),
    .target(
      name: "TestSupport", dependencies: ["CStetSQLite", "CStetZlib"], path: "Tests/TestSupport"),
    .testTarget(name: "StetDraftsTests", dependencies: ["StetDrafts", "TestSupport"]),
    .testTarget(
      name: "StetValuesTests", dependencies: ["StetDrafts", "StetValues", "TestSupport"]),
    .testTarget(
      name: "StetCoreDataTests",
      dependencies: ["StetDrafts", "StetValues", "StetEngine", "StetCoreData", "TestSupport"]),
    .testTarget(
      name: "StetSavingTests",
      dependencies: [
        "StetDrafts", "StetValues", "StetEngine", "StetSaving", "StetStore", "TestSupport",
      ]),
    .testTarget(
      name: "StetStoreTests",
      dependencies: ["StetValues", "StetEngine", "StetStore", "TestSupport"]),
    .testTarget(
      name: "StetConformanceTests",
      dependencies: [
        "stet", "StetDrafts", "StetValues", "StetEngine", "StetExchange", "StetHistory",
        "StetPostgres", "StetShell", "StetSQLite", "StetStore", "TestSupport",
      ]),
    .testTarget(
      name: "StetKitTests", dependencies: ["StetKit", "stet", "LibraryExample", "TestSupport"]),
    // This and the example see only what another package would.
    .testTarget(
      name: "StetClientTests", dependencies: ["StetDrafts", "StetStore"], packageAccess: false),
    .testTarget(
      name: "StetShellTests",
      dependencies: [
        "StetValues", "StetEngine", "StetStore", "StetExchange", "StetShell", "StetSQL",
        "StetSQLite", "TestSupport",
      ]),
    .testTarget(
      name: "StetCommandLineTests",
      dependencies: ["stet", "StetDrafts", "StetStore", "TestSupport"],
      exclude: ["Fixtures"]),
  ]
)
