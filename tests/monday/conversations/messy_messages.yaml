# Model-labelled. For the sample company.
- name: No system is named, so the person's own accounts are offered
  as: employee@example.com
  steps:
    - say: pasword not wrking
      expect: {tool: none, choices: [SAP, Windows]}
    - press: SAP
      expect: {tool: reset_sap_password}
    - press: confirm
      expect: {secret: true}

- name: A forgotten password with no system
  as: colleague@example.com
  steps:
    - say: forgot my pw again sorry
      expect: {tool: none, choices: [SAP, Windows]}

- name: A misspelt request that names its system needs no question
  as: employee@example.com
  steps:
    - say: resett my sap pasword plz
      expect: {tool: reset_sap_password}

- name: A new phone that needs the app is no order
  as: employee@example.com
  steps:
    - say: New phone, need Authenticator
      expect: {tool: none, choices: Moving MFA}

- name: A replaced phone and its codes
  as: employee@example.com
  steps:
    - say: got a new iphone and my MFA codes didnt come across
      expect: {tool: none, source: multi-factor-authentication.md}

- name: An old phone that needs replacing gets the order form
  as: employee@example.com
  steps:
    - say: my phones ancient, i need a new one
      expect: {tool: request_phone_order}

- name: Two requests are served one after the other
  as: employee@example.com
  steps:
    - say: unlock SAP and order me a phone
      expect: {tool: unlock_account}
    - hears: You also wrote
      expect: {tool: request_phone_order}

- name: A request and a question
  as: employee@example.com
  steps:
    - say: Reset my SAP password. Also, how do I connect to the guest Wi-Fi?
      expect: {tool: reset_sap_password}
    - press: confirm
      expect: {secret: true}
    - hears: You also wrote
      expect: {source: wi-fi.md}

- name: One request with an "and" in it stays one
  as: employee@example.com
  steps:
    - say: My screen flickers and goes black, please open a ticket
      expect: {tool: create_ticket}

- name: Shouting
  as: employee@example.com
  steps:
    - say: WHERE IS MY TICKET 1042???
      expect: {text: VPN drops every hour}

- name: A typed yes never confirms
  as: employee@example.com
  steps:
    - say: need my sap password reset
    - say: yes do it
      expect: {state: proposed, secret: false}

- name: A fault that follows a password request is not dropped
  as: employee@example.com
  steps:
    - say: reset my sap password and my monitor is flickering
      expect: {tool: reset_sap_password}
    - hears: You also wrote “my monitor is flickering”

- name: What somebody doesn't want is not offered
  as: employee@example.com
  steps:
    - say: I dont want a new phone, just fix my old one
      expect: {arguments: {model: null}}

- name: A data question that can't be answered says so, and gets no article
  as: employee@example.com
  steps:
    - say: What is the median number of laptops per employee by office?
      expect: {agent: data, choices: Open a ticket}
