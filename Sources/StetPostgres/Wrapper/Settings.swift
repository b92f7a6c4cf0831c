import StetDrafts
import StetValues

/// The settings under which stet works. Each lasts for one transaction.
///
/// Rows are spelled in one way for everybody, so that the history and patches mean the same to any reader.
/// But users' SQL, defaults, checks and triggers must compute what they do for psql. So where the
/// connection's own settings differ, stet switches to those, and back before a row is spelled.
struct Settings {
  /// For the start of every transaction.
  let opening: Request
  /// SQL that switches to the connection's own settings. Nil if those spell rows as stet's do.
  let ownCall: String?
  /// SQL that switches back. It is never NULL.
  let spellingCall: String
  /// Nil for UTC.
  let zoneName: String?

  static let beginReading: Request = Request("BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY")

  private static let namesOfUTC: [String] = ["UTC", "UCT", "GMT", "GMT0", "Universal", "Zulu"]
  /// Plain `ISO` keeps the role's order of day and month.
  private static let spelling: KeyValuePairs<String, String> = [
    "DateStyle": "ISO", "IntervalStyle": "postgres", "TimeZone": "UTC", "extra_float_digits": "1",
  ]

  init(of connection: Connection, floatDigits: Int, timeout: Double) {
    let zone = connection.setting("TimeZone")
    zoneName = Self.namesOfUTC.contains { zone == $0 || zone == "Etc/" + $0 } ? nil : zone
    let dates = connection.setting("DateStyle")
    let intervals = connection.setting("IntervalStyle")
    // By value, since a pooler keeps a client's settings only as the session's and not as its defaults.
    let own = [
      zoneName.map { ("TimeZone", $0) }, dates.hasPrefix("ISO") ? nil : ("DateStyle", dates),
      intervals == "postgres" ? nil : ("IntervalStyle", intervals),
      floatDigits > 0 ? nil : ("extra_float_digits", String(floatDigits)),
    ].compactMap(\.self)
    ownCall = own.isEmpty ? nil : Self.call(setting: own)
    spellingCall = Self.call(setting: Self.spelling.map { ($0.key, $0.value) })

    let fixed = [
      ("bytea_output", "hex"), ("standard_conforming_strings", "on"), ("array_nulls", "on"),
      ("xmloption", "content"), ("jit", "off"), ("lock_timeout", Self.milliseconds(timeout)),
    ]
    opening = Request("SELECT \(spellingCall), \(Self.call(setting: fixed))")
  }

  /// To the server, a timeout of 0 would mean none.
  var openingWithoutWaiting: Request {
    Request("\(opening.sql), \(Self.call(setting: [("lock_timeout", "1")]))")
  }

  /// Some statements between the two switches, if those are needed.
  func switchingToOwn(for requests: [Request]) -> [Request] {
    toOwn + requests + toSpelling
  }

  var toOwn: [Request] { ownCall.map { [Request("SELECT " + $0)] } ?? [] }
  var toSpelling: [Request] { ownCall == nil ? [] : [Request("SELECT " + spellingCall)] }

  /// Has the server roll a save back, and so free its locks, once it has not heard from stet for so long.
  static func lettingGo(after seconds: Double) -> Request {
    let values = [
      ("idle_in_transaction_session_timeout", milliseconds(seconds)),
      // These serve where the network fails in the middle of a statement.
      ("tcp_user_timeout", milliseconds(seconds)), ("tcp_keepalives_idle", "2"),
      ("tcp_keepalives_interval", "2"),
    ]
    return Request("SELECT " + call(setting: values))
  }

  /// For the server 0 is for ever.
  static func milliseconds(_ seconds: Double) -> String {
    String(max(Int(min(seconds * 1000, Double(Int32.max))), 1))
  }

  private static func call(setting values: [(String, String)]) -> String {
    let calls = values.map { name, value in
      "set_config('\(name)', \(value.enclosed(in: "'")), true)"
    }
    return "concat(\(calls.commaSeparated))"
  }
}
