import Observation
import StetKit
import Synchronization
import TestSupport
import Testing

struct Dish: Model, Equatable {
  static let table: String = "dish"
  static let rules: [Rule<Dish>] = [Rule(\.title, "must not be empty") { !$0.isEmpty }]

  var id: Key<Dish>?
  var title: String
  var servings: Int = 2
  var cook: Key<Cook>?
}

struct Cook: Model, Equatable {
  static let table: String = "cook"
  var id: Key<Cook>?
  var name: String
  var dishCount: Int = 0
}

struct Stage: Model, Equatable {
  static let table: String = "stage"
  static let rules: [Rule<Stage>] = [Rule(\.text, "must not be empty") { !$0.isEmpty }]

  var id: Key<Stage>?
  var dish: Key<Dish>
  var text: String
}

struct Label: Model, Equatable {
  static let table: String = "label"
  var id: Key<Label>?
  var name: String
}

/// An app's database on either engine, with a context on it and another program beside that.
struct Kitchen {
  enum Engine: CaseIterable {
    case sqlite, postgres
  }

  static let soup: Key<Dish> = Key(1)
  static let cake: Key<Dish> = Key(2)

  let context: Context
  private let file: Workbench?
  private let server: PostgresDatabase?

  private static let schema: String = """
    CREATE TABLE cook(id KEY, name TEXT NOT NULL, dish_count INTEGER NOT NULL);
    CREATE TABLE dish(id KEY, title TEXT NOT NULL UNIQUE, servings INTEGER NOT NULL, cook INTEGER REFERENCES cook, memo TEXT);
    CREATE TABLE stage(id KEY, dish INTEGER NOT NULL REFERENCES dish ON DELETE CASCADE, text TEXT NOT NULL);
    CREATE TABLE label(id KEY, name TEXT NOT NULL);
    CREATE TABLE dish_label(dish INTEGER REFERENCES dish ON DELETE CASCADE, label INTEGER REFERENCES label, PRIMARY KEY(dish, label));
    CREATE TABLE follows(fan INTEGER REFERENCES cook, star INTEGER REFERENCES cook, PRIMARY KEY(fan, star));
    CREATE VIEW menu AS SELECT title, (SELECT count(*) FROM stage WHERE stage.dish = dish.id) AS stages FROM dish;
    INSERT INTO cook(name, dish_count) VALUES ('Ann', 1), ('Bob', 0);
    INSERT INTO dish(title, servings, cook) VALUES ('Soup', 2, 1), ('Cake', 8, NULL);
    INSERT INTO stage(dish, text) VALUES (1, 'Chop'), (1, 'Boil');
    INSERT INTO label(name) VALUES ('quick'), ('sweet');
    INSERT INTO dish_label VALUES (1, 1)
    """
  private static let counting: String =
    "UPDATE cook SET dish_count = dish_count + 1 WHERE id = new.cook"

  init(_ engine: Engine = .sqlite, timeout: Double = 5) throws {
    var options = Context.Options(timeout: timeout)
    switch engine {
    case .sqlite:
      let file = try Workbench(
        Self.schema.replacing("id KEY", with: "id INTEGER PRIMARY KEY")
          + "; CREATE TRIGGER counting AFTER INSERT ON dish BEGIN \(Self.counting); END")
      (self.file, server) = (file, nil)
      context = try Context(path: file.path, options: options)
    case .postgres:
      if !PostgresDatabase.isAvailable { try Test.cancel("no server is running") }
      let server = try PostgresDatabase(
        Self.schema.replacing("id KEY", with: "id serial PRIMARY KEY"))
      try server.addTrigger("AFTER INSERT ON dish", Self.counting)
      (file, self.server) = (nil, server)
      options.historyPath = server.folder.path("history")
      context = try Context(path: server.uri(), options: options)
    }
  }

  /// Runs SQL as the other program.
  @discardableResult
  func rows(_ sql: String) throws -> [String] { try file?.rows(sql) ?? server?.rows(sql) ?? [] }

  /// Keeps even readers out of `dish` until `body` has run.
  func whileLocked(_ body: () throws -> Void) throws {
    let holder: AnyObject? =
      try file?.application("BEGIN EXCLUSIVE") ?? server?.session("BEGIN; LOCK TABLE dish")
    try withExtendedLifetime(holder, body)
  }
}

/// Whether an observer of what `read` reads hears of `change`.
func isObserved(_ read: @autoclosure () -> Any?, during change: () throws -> Void) rethrows -> Bool
{
  final class Flag: Sendable {
    let isRaised: Mutex<Bool> = Mutex(false)
  }
  let flag = Flag()
  withObservationTracking {
    _ = read()
  } onChange: {
    flag.isRaised.withLock { $0 = true }
  }
  try change()
  return flag.isRaised.withLock { $0 }
}
