/** What is served under {@code /heddle/} on the ResourceManager's web server. */
package io.heddle.rm.web;
