/** Calls the web server of an operator's own ResourceManager. */
package io.heddle.tools.remote;
