@echo off
rem The slipway command of the packaged application, which runs in the application's own binary.
setlocal
set ELECTRON_RUN_AS_NODE=1
"%~dp0..\Slipway.exe" "%~dp0..\resources\app.asar\out\cli\slipway.js" %*
exit /b %errorlevel%
