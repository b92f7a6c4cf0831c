import Foundation

/// The Model Context Protocol's official Python SDK, which `Tests/Scripts/install-mcp-client` installs.
package enum AgentClient {
  package struct Answer: Decodable {
    package let text: String
    package let isError: Bool
  }

  private static let python: String = Project.root + "/.build/mcp-client/bin/python"
  package static let isAvailable: Bool = FileManager.default.fileExists(atPath: python)

  private static let script: String = """
    import asyncio, json, os, sys
    from mcp import Client, StdioServerParameters

    async def main():
        server = StdioServerParameters(command=sys.argv[1], args=sys.argv[2:], env=dict(os.environ))
        async with Client(server) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            for name, argument in json.load(sys.stdin):
                result = await client.call_tool(name, {tools[name].input_schema["required"][0]: argument})
                print(json.dumps({"text": result.content[0].text, "isError": result.is_error}))

    asyncio.run(main())
    """

  /// Starts `stet --mcp`, and makes the calls in their order.
  package static func call(
    _ calls: [(tool: String, argument: String)], arguments: [String], environment: [String: String]
  ) throws -> [Answer] {
    let input = try JSONEncoder().encode(calls.map { [$0.tool, $0.argument] })
    let result = try StetProcess.run(
      ["-c", script, Project.stet, "--mcp"] + arguments,
      input: String(decoding: input, as: UTF8.self),
      environment: environment, program: python)
    guard result.status == 0 else { throw ProcessFailure(description: result.errors) }
    return try result.output.split(separator: "\n").map {
      try JSONDecoder().decode(Answer.self, from: Data($0.utf8))
    }
  }
}
