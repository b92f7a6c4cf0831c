import StetSQL

extension ChangeableWords {
  private static let instant: StandIn = { time in "(CAST(\(time) AS timestamp) AT TIME ZONE 'UTC')"
  }
  private static let uuid: StandIn = { _ in "CAST(md5('') AS uuid)" }
  private static let number: StandIn = { _ in "CAST(1e-9 AS float8)" }

  private static func instant(as type: String) -> StandIn {
    { time in "CAST(\(instant(time)) AS \(type))" }
  }

  /// A column's default may be changeable too, and rests on no data.
  static let postgres: ChangeableWords = ChangeableWords(
    calls: [
      "now": instant, "clock_timestamp": instant, "statement_timestamp": instant,
      "transaction_timestamp": instant, "timeofday": instant(as: "text"), "random": number,
      "random_normal": number, "gen_random_uuid": uuid, "uuid_generate_v1": uuid,
      "uuid_generate_v4": uuid, "uuidv4": uuid, "uuidv7": uuid,
      "gen_random_bytes": { _ in "CAST('' AS bytea)" }, "readfile": { _ in "CAST('' AS bytea)" },
      "gen_salt": { _ in "CAST('aa' AS text)" },
    ],
    keywords: [
      "current_timestamp": instant, "localtimestamp": instant(as: "timestamp"),
      "current_date": instant(as: "date"), "current_time": instant(as: "timetz"),
      "localtime": instant(as: "time"), "default": { _ in "NULL" },
    ], clockReaders: ["age": (1, true)], strings: ["now", "today", "tomorrow", "yesterday"])
}
