import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

const tests = ['**/*.test.{ts,tsx}', '**/testing/**', 'e2e/journeys/**', 'e2e/conformance/**'];

const PLATFORM = ['globalThis', 'window', 'document', 'navigator', 'process', 'console', 'fetch'];
const CLOCK_AND_CHANCE = ['Date', 'performance', 'setTimeout', 'setInterval', 'requestAnimationFrame', 'crypto'];

const forbid = (message, ...selectors) => selectors.map((selector) => ({ selector, message }));

const PLAIN_STATEMENTS = [
  ...forbid(
    'Assign in a statement of its own.',
    ':not(ExpressionStatement, ForStatement, ForStatement > SequenceExpression) > AssignmentExpression',
  ),
  ...forbid('Call it, and then return.', 'ReturnStatement > UnaryExpression[operator="void"]'),
  ...forbid('Write these properties in the object itself.', 'ObjectExpression > SpreadElement > ObjectExpression'),
  ...forbid(
    'Ask `has`, and then add.',
    'MemberExpression[property.name="size"][object.callee.property.name=/^(add|set)$/]',
  ),
];

const AT_TOP = ':matches(Program, Program > ExportNamedDeclaration) > VariableDeclaration';
const MADE_ON_LOADING = `NewExpression:not(:function *, PropertyDefinition *, NewExpression *, [id.typeAnnotation.typeAnnotation.typeName.name=/^Readonly/] *)`;

const NO_MODULE_STATE = forbid(
  'A cache or a counter needs an owner: make it a field of something with a lifetime.',
  `${AT_TOP}[kind!="const"]`,
  `${MADE_ON_LOADING}:matches([arguments.length=0], [callee.name=/^(WeakMap|WeakSet|Recent)$/])`,
  `${AT_TOP} > [id.typeAnnotation.typeAnnotation.type="TSArrayType"][init.elements.length=0]`,
);

export default defineConfig(
  { ignores: ['dist', 'release', '.cache', 'test-results', 'playwright-report'] },
  js.configs.recommended,
  tseslint.configs.strict,
  {
    rules: {
      eqeqeq: 'error',
      'no-cond-assign': ['error', 'always'],
      'no-sequences': ['error', { allowInParentheses: false }],
      'no-restricted-syntax': ['error', ...PLAIN_STATEMENTS],
      'max-lines': ['error', { max: 400, skipBlankLines: true }],
      '@typescript-eslint/consistent-type-imports': 'error',
    },
  },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: tests,
    extends: [tseslint.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  {
    // A replay must give the same answer everywhere, so the core sees no platform, clock or chance.
    files: ['core/**/*.ts'],
    ignores: tests,
    rules: {
      'no-restricted-globals': ['error', ...PLATFORM, ...CLOCK_AND_CHANCE],
      'no-restricted-syntax': ['error', ...PLAIN_STATEMENTS, ...NO_MODULE_STATE],
      'no-restricted-properties': ['error', { object: 'Math', property: 'random' }],
    },
  },
  { files: ['renderer/**/*.{ts,tsx}'], extends: [reactHooks.configs.flat.recommended] },
  {
    files: ['**/*.{js,cjs,mjs}'],
    languageOptions: { globals: { console: 'readonly', process: 'readonly', module: 'readonly', URL: 'readonly' } },
  },
);
