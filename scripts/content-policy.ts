import { createHash } from 'node:crypto';
import type { Plugin } from 'vite';

const CHARSET = '<meta charset="utf-8" />';

/** The page may run the one script that it was built with, and reach nothing outside itself. */
function withPolicy(html: string): string {
  const script = /<script type="module"[^>]*>([^]*?)<\/script>/.exec(html)?.[1];
  if (!script || !html.includes(CHARSET)) throw new Error('The page has no inline script to write a policy for.');
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'`,
    'worker-src blob:',
    // The editor and the menus add style elements as they run.
    "style-src 'unsafe-inline'",
    'img-src data: blob:',
    'font-src data:',
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
  return html.replace(CHARSET, `${CHARSET}\n    <meta http-equiv="Content-Security-Policy" content="${policy}" />`);
}

/** Goes after the plugin that inlines the script. */
export const contentPolicy = (fileName: string): Plugin => ({
  name: 'content-policy',
  enforce: 'post',
  generateBundle: {
    order: 'post',
    handler(_options, bundle) {
      const page = bundle[fileName];
      if (page?.type !== 'asset') throw new Error('The build made no page.');
      // The minifier may write a NUL as it is. A browser reads that as another character, and the script's hash then fails.
      page.source = withPolicy(String(page.source).replaceAll('\0', '\\x00'));
    },
  },
});
