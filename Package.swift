// swift-tools-version: 6.0
import PackageDescription

// One file that runs without a Swift toolchain, and starts in half the time.
let staticRuntime: [String] = [
  "-static-stdlib", "-Xclang-linker", "-static-libgcc",
  "-L", Context.packageDirectory + "/Sources/stet/Linking",
]

let package = Package(
  name: "stet",
  platforms: [.macOS(.v15)],
  products: [
    .executable(name: "stet", targets: ["stet"]),
    .library(name: "Stet", targets: ["StetDrafts", "StetStore"]),
  ],
  targets: [
    .systemLibrary(name: "CSQLite", providers: [.apt(["libsqlite3-dev"])]),
    .systemLibrary(name: "CEditLine", providers: [.apt(["libedit-dev"])]),
    .systemLibrary(name: "CZlib", providers: [.apt(["zlib1g-dev"])]),
    .target(name: "StetDrafts"),
    .target(name: "StetStore", dependencies: ["StetDrafts", "CSQLite", "CZlib"]),
    .target(name: "StetShell", dependencies: ["StetDrafts", "StetStore"]),
    .executableTarget(
      name: "stet",
      dependencies: ["StetDrafts", "StetStore", "StetShell", "CEditLine"],
      exclude: ["Linking"],
      linkerSettings: [
        .unsafeFlags(staticRuntime, .when(platforms: [.linux], configuration: .release))
      ]),
    .executableTarget(
      name: "LibraryExample", dependencies: ["StetDrafts", "StetStore"], path: "Examples/Library"),
    .target(name: "TestSupport", dependencies: ["CSQLite", "CZlib"], path: "Tests/TestSupport"),
    .testTarget(name: "StetDraftsTests", dependencies: ["StetDrafts", "TestSupport"]),
    .testTarget(name: "StetStoreTests", dependencies: ["StetStore", "TestSupport"]),
    .testTarget(name: "StetShellTests", dependencies: ["StetShell", "TestSupport"]),
    .testTarget(
      name: "StetCommandLineTests", dependencies: ["stet", "LibraryExample", "TestSupport"],
      exclude: ["Fixtures"]),
  ]
)
