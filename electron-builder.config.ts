import { join } from 'node:path';
import type { Configuration } from 'electron-builder';
import { DIST, ROOT } from './scripts/paths';

export default {
  appId: 'org.stepscope.Stepscope',
  productName: 'Stepscope',
  artifactName: 'stepscope-${version}-${os}-${arch}.${ext}',
  directories: { app: join(DIST, 'electron'), output: process.env.STEPSCOPE_RELEASE ?? join(ROOT, 'release') },
  icon: join(ROOT, 'assets/icons/icon.png'),
  // Everything is bundled, and the app never looks for updates.
  files: ['*', '!node_modules'],
  publish: null,
  // The deb target insists on a home page, and the project has none.
  extraMetadata: { homepage: 'about:blank' },
  electronLanguages: ['en', 'en-US'],
  electronFuses: {
    runAsNode: false,
    enableCookieEncryption: false,
    enableNodeOptionsEnvironmentVariable: false,
    enableNodeCliInspectArguments: false,
    enableEmbeddedAsarIntegrityValidation: true,
    onlyLoadAppFromAsar: true,
    grantFileProtocolExtraPrivileges: false,
    resetAdHocDarwinSignature: true,
  },
  fileAssociations: [
    { ext: 'stepscope', name: 'Stepscope plan', mimeType: 'application/x-stepscope-plan', role: 'Editor' },
  ],
  linux: {
    target: ['tar.gz', 'AppImage', 'deb'],
    category: 'Science',
    executableName: 'stepscope-desktop',
    syncDesktopName: true,
    maintainer: 'The Stepscope contributors',
    synopsis: 'A planner for Slurm jobs and steps',
  },
  mac: { target: ['dmg', 'zip'], category: 'public.app-category.developer-tools' },
  win: { target: ['nsis', 'zip'] },
  nsis: { oneClick: false, allowToChangeInstallationDirectory: true },
} satisfies Configuration;
