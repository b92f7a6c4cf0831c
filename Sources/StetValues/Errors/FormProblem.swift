import StetDrafts

/// A value that has two readings in a column, or none.
package enum FormProblem: Cause {
  case undecidedUnit(table: String, field: String, Readings)
  case undecidedOrder(table: String, field: String, uuid: [UInt8])

  case undecidedZone(table: String, field: String, zone: String)

  private static let usualUnits: [TimeUnit] = [.unixSeconds, .unixMilliseconds, .appleSeconds]

  package var description: String {
    switch self {
    case .undecidedUnit(let table, let field, let readings):
      let units = readings.units.isEmpty ? Self.usualUnits : readings.units
      let lines = { Self.lines(declaring: table, field, as: units.map(FormName.time) + $0) }
      guard let example = readings.example else {
        return
          "stet cannot tell how \(field) stores times; choose with \(lines([.iso]))"
      }
      let dates = units.map {
        "\($0.moment(of: example)?.description ?? "no date") (\($0.rawValue))"
      }
      return "\(field) holds numbers such as \(example.mention), which "
        + (readings.units.isEmpty ? "is a likely time in no unit, but " : "")
        + "could be \(dates.joined(separator: " or ")); say which with \(lines([]))"
    case .undecidedZone(let table, let field, let zone):
      return
        "\(field) has no time zone, so its times could be in UTC or in the connection's \(zone); "
        + "write the time out with no zone, use := now() at time zone \(zone.enclosed(in: "'")), "
        + "or for UTC \(Self.lines(declaring: table, field, as: [.iso]))"
    case .undecidedOrder(let table, let field, let uuid):
      let blobs = [UUIDForm.rfc, .guid].compactMap { $0.value(for: uuid)?.mention }
      return "nothing tells in which byte order \(field) holds UUIDs, so this one could be "
        + "\(blobs[0]) (uuid) or \(blobs[1]) (guid); "
        + "say which with \(Self.lines(declaring: table, field, as: [.uuid, .guid]))"
    }
  }

  private static func lines(declaring table: String, _ field: String, as forms: [FormName])
    -> String
  {
    forms.map { "\(Declaration.form(table: table, field: field, $0))" }.joined(separator: " or ")
  }
}

extension Refusal {
  package init(_ problem: FormProblem) {
    self.init(cause: problem)
  }
}
