/** A scheduler plugin to be copied. Operators' configurations name it with this package. */
package io.heddle.workbench.example;
