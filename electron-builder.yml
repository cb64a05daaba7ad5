appId: org.slipway.workbench
directories:
  # scripts/tasks/package.ts gathers the built files here. Everything is bundled, so there is no node_modules.
  app: dist/app
  output: dist
  buildResources: resources
files:
  - '**'
  - '!{node_modules,native}'
  # Hosts compile these. Only a set of its own escapes electron-builder's rule that drops every .cc file.
  - { from: native, to: native }
npmRebuild: false
icon: resources/icon.png
# Other programs read these, and cannot see inside the archive.
asarUnpack: [build/**, native/**, out/worker/**, resources/**]
electronFuses:
  # The worker and the command line run in this binary, as Node.
  runAsNode: true
  enableCookieEncryption: true
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  grantFileProtocolExtraPrivileges: false
  # Setting a fuse breaks the signature, without which Apple silicon starts nothing.
  resetAdHocDarwinSignature: true
linux:
  target: dir
  executableName: slipway-desktop
  category: Science
  extraFiles: [{ from: resources/linux/slipway, to: slipway }]
mac:
  target: dmg
  category: public.app-category.developer-tools
  extraResources: [{ from: resources/mac/slipway, to: bin/slipway }]
win:
  target: nsis
  extraFiles: [{ from: resources/windows/slipway.cmd, to: bin/slipway.cmd }]
