// Usage: introspection.js ENDPOINT SOURCE_SDL PUBLIC_SDL
//
// Fails unless graphql-js reads one valid schema from all three: the gateway's
// introspection, the SDL that it was given, and the SDL that it prints.
import assert from "node:assert/strict";
import {
  buildASTSchema,
  buildClientSchema,
  buildSchema,
  getIntrospectionQuery,
  GraphQLSchema,
  lexicographicSortSchema,
  parse,
  printSchema,
  specifiedDirectives,
  validateSchema,
  visit,
  type FormattedExecutionResult,
  type IntrospectionQuery,
} from "graphql";

async function introspect(endpoint: string): Promise<GraphQLSchema> {
  const query = getIntrospectionQuery({
    descriptions: true,
    directiveIsRepeatable: true,
    inputValueDeprecation: true,
    oneOf: true,
    schemaDescription: true,
    specifiedByUrl: true,
  });
  const response = await fetch(endpoint, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ query }),
  });
  const { data, errors } = (await response.json()) as FormattedExecutionResult<IntrospectionQuery>;
  assert.deepEqual(errors, undefined);
  assert.ok(data);
  return buildClientSchema(data);
}

function withoutBindings(sdl: string): GraphQLSchema {
  const standard = new Set(specifiedDirectives.map(({ name }) => name));
  return buildASTSchema(visit(parse(sdl), { Directive: ({ name }) => (standard.has(name.value) ? undefined : null) }));
}

function validateAndPrint(schema: GraphQLSchema): string {
  assert.deepEqual(validateSchema(schema), []);
  return printSchema(lexicographicSortSchema(schema));
}

const [endpoint, sourceSDL, publicSDL] = process.argv.slice(2);
assert.ok(endpoint && sourceSDL && publicSDL, "usage: introspection.js ENDPOINT SOURCE_SDL PUBLIC_SDL");

const introspected = await introspect(endpoint);
assert.equal(validateAndPrint(introspected), validateAndPrint(buildSchema(publicSDL)));

// The gateway adds one directive to what it was given.
const config = introspected.toConfig();
const directives = config.directives.filter(({ name }) => name !== "defer");
assert.equal(directives.length, config.directives.length - 1);
assert.equal(validateAndPrint(new GraphQLSchema({ ...config, directives })), validateAndPrint(withoutBindings(sourceSDL)));
